// Chooses the types at which a generic rewrite is proved. The key type takes each usual width and an odd one.
// A type that does not follow from it, such as the source of an extension, takes the usual widths and those
// next to its neighbour's: one bit less, one more, half and double.
#include "describe/rewrite_draft.h"

namespace pleat::model {
namespace {

using TypeList = llvm::SmallVector<Type, 16>;

constexpr unsigned widestProved = 128, oddWidth = 13, mostProvedLanes = 16;
constexpr unsigned usualWidths[] = {1, 8, 16, 32, 64, 128};
constexpr Type usualFloats[] = {Type::floating(16), f32, f64};

void addOnce(TypeList &types, Type type) {
  if (!llvm::is_contained(types, type))
    types.push_back(type);
}

bool hasElements(Type type, Elements elements) {
  return elements == Elements::Any || type.isFloat() == (elements == Elements::Floats);
}

/// Whether a conversion can take the one type and give the other, as far as their widths go.
bool converts(Op op, Type from, Type to) {
  if (op == Op::Truncate || op == Op::FTruncate)
    return from.elementBits() > to.elementBits();
  return (!resizesInteger(op) && op != Op::FExtend) || from.elementBits() < to.elementBits();
}

bool canGive(Op op, Type type) {
  if (op == Op::Shuffle)
    return type.lanes() >= 4 && type.lanes() % 2 == 0;
  if (has(op, OpInfo::Compares) && !type.isVector())
    return type == i1;
  return hasElements(type, resultElements(op)) && (op != Op::ByteSwap || type.elementBits() % 16 == 0);
}

class TypingSearch {
public:
  TypingSearch(const DraftRewrite &rewrite, Type key, llvm::function_ref<bool(const Typing &)> visit)
      : rewrite_(rewrite), key_(key), visit_(visit), known_(rewrite.steps.size()) {}

  /// Fills in the steps from this one on, in every way.
  bool continueFrom(size_t index) {
    for (; index < known_.size(); ++index) {
      const RewriteStep &step = rewrite_.steps[index];
      const bool isValue = step.kind == Kind::Root || step.kind == Kind::Operand;
      if (isValue || ((step.kind == Kind::WithWidth || step.kind == Kind::WithLanes) && !input(step, 1)))
        return llvm::any_of(choicesFor(step), [&](Type type) {
          known_[index] = numberOfType(type);
          return (!isValue || canGive(step.op, type)) && continueFrom(index + 1);
        });
      known_[index] = compute(step);
      if (step.isRequired && known_[index] == 0)
        return false;
    }
    return visit_(known_);
  }

private:
  using Kind = RewriteStep::Kind;

  std::optional<int64_t> input(const RewriteStep &step, unsigned position) const {
    return knownInput(known_, step, position);
  }
  Type typeInput(const RewriteStep &step) const { return typeOfNumber(*input(step, 0)); }

  std::optional<int64_t> compute(const RewriteStep &step) const {
    const std::optional<int64_t> first = input(step, 0), second = input(step, 1), third = input(step, 2);
    switch (step.kind) {
    case Kind::Literal: return step.number;
    case Kind::TypeOf: return first;
    case Kind::IsSame: return first == second ? std::nullopt : std::optional<int64_t>(0);
    case Kind::IsLoadable:
      return typeOfNumber(*first).isVector() || typeOfNumber(*second).isVector() ? std::optional<int64_t>(0)
                                                                                 : std::nullopt;
    case Kind::Compute:
      return first && second && third ? std::optional(pleat::computeNumber(step.op, *first, *second, *third))
                                      : std::nullopt;
    case Kind::WidthOf:
    case Kind::LanesOf:
    case Kind::WithWidth:
    case Kind::WithLanes:
    case Kind::IsInteger:
    case Kind::IsFloat:
    case Kind::FloatBits: return computeOnType(step.kind, typeInput(step), *second);
    default: return std::nullopt;
    }
  }

  /// Types with as many lanes as `neighbour`.
  TypeList typesNear(Type neighbour, Elements elements) const {
    const unsigned width = neighbour.elementBits();
    TypeList types;
    const auto add = [&](Type element) {
      if (element.elementBits() != 0 && hasElements(element, elements))
        addOnce(types, neighbour.withElement(element));
    };
    for (const unsigned bits : usualWidths)
      add(Type::integer(bits));
    for (const unsigned bits : {width / 2, width - 1, width + 1, 2 * width})
      if (bits <= widestProved)
        add(Type::integer(bits));
    llvm::for_each(usualFloats, add);
    for (const Type named : rewrite_.namedTypes)
      add(named.element());
    return types;
  }

  TypeList operandChoices(const RewriteStep &step) const {
    const Op op = rewrite_.steps[step.inputs[0]].op;
    const Type result = typeInput(step);
    if (op == Op::Shuffle)
      return {result.withLanes(result.lanes() / 2)};
    if (op == Op::Select && step.number == 0) {
      TypeList conditions{i1};
      if (result.isVector())
        for (const Type lanes : {result.withElement(i1), result.asInteger()})
          addOnce(conditions, lanes);
      return conditions;
    }
    if (!has(op, OpInfo::Converts | OpInfo::Compares))
      return {result};
    if (step.number == 1)
      for (const auto [sibling, type] : llvm::zip(rewrite_.steps, known_))
        if (sibling.kind == Kind::Operand && sibling.inputs[0] == step.inputs[0])
          return {typeOfNumber(*type)};
    if (has(op, OpInfo::Compares) && step.inputs[0] == 0)
      return {key_};

    TypeList types;
    for (const Type type : typesNear(result, operandElements(op))) {
      const unsigned width = type.elementBits();
      if (op == Op::Bitcast) {
        if (result.bits() % width == 0 && result.bits() / width <= mostProvedLanes)
          types.push_back(type.withLanes(result.bits() / width));
      } else if (has(op, OpInfo::Compares) ? result.elementBits() == 1 || result.elementBits() == width
                                           : converts(op, type, result)) {
        types.push_back(type);
      }
    }
    return types;
  }

  TypeList choicesFor(const RewriteStep &step) const {
    switch (step.kind) {
    case Kind::Root: {
      if (!has(step.op, OpInfo::Compares))
        return {key_};
      TypeList results{key_.withElement(i1)};
      if (key_.isVector())
        addOnce(results, key_.asInteger());
      return results;
    }
    case Kind::Operand: return operandChoices(step);
    case Kind::WithWidth: return typesNear(typeInput(step), Elements::Integers);
    default:
      return {typeInput(step).withLanes(1), typeInput(step).withLanes(2), typeInput(step).withLanes(4)};
    }
  }

  const DraftRewrite &rewrite_;
  const Type key_;
  const llvm::function_ref<bool(const Typing &)> visit_;
  Typing known_;
};

} // namespace

Elements operandElements(Op op) {
  if (has(op, OpInfo::FloatArithmetic | OpInfo::ComparesFloats) ||
      isOneOf(op, {Op::FExtend, Op::FTruncate, Op::FloatToSigned, Op::FloatToUnsigned}))
    return Elements::Floats;
  return isOneOf(op, {Op::Select, Op::Freeze, Op::Bitcast}) ? Elements::Any : Elements::Integers;
}

Elements resultElements(Op op) {
  if (has(op, OpInfo::FloatArithmetic) ||
      isOneOf(op, {Op::FExtend, Op::FTruncate, Op::SignedToFloat, Op::UnsignedToFloat}))
    return Elements::Floats;
  return has(op, OpInfo::IntegerArithmetic | OpInfo::Compares | OpInfo::ConvertsNumber) ? Elements::Integers
                                                                                        : Elements::Any;
}

llvm::SmallVector<Type, 16> keyTypesOf(const DraftRewrite &rewrite) {
  const Op root = rewrite.rootOp();
  const Elements elements = has(root, OpInfo::Compares) ? operandElements(root) : resultElements(root);
  TypeList types;
  const auto add = [&](Type type) {
    if (type.elementBits() >= rewrite.minWidth && type.elementBits() <= rewrite.maxWidth &&
        hasElements(type, elements) && (type.isVector() ? rewrite.takesVectors : rewrite.takesScalars))
      addOnce(types, type);
  };
  for (const unsigned lanes : {1, 2}) {
    for (const unsigned bits : usualWidths)
      add(Type::integer(bits).withLanes(lanes));
    for (const unsigned bits : {oddWidth, rewrite.minWidth})
      add(Type::integer(bits).withLanes(lanes));
    for (const Type type : usualFloats)
      add(type.withLanes(lanes));
  }
  add(i16.withLanes(4));
  llvm::for_each(rewrite.namedTypes, add);
  return types;
}

bool findTyping(const DraftRewrite &rewrite, Type key, llvm::function_ref<bool(const Typing &)> visit) {
  return TypingSearch(rewrite, key, visit).continueFrom(0);
}

} // namespace pleat::model
