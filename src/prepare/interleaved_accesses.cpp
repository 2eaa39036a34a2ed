// Vector code on arrays of records loads them whole and picks out each field by a shuffle, and weaves the
// fields together again to store them. Some targets have accesses that do both at once:
//
//   %all: v8i32 = load %p                             %x: v4i32 = intrinsicwitheffects %p with
//   interleavedload %x: v4i32 = shuffle %all [0, 2, 4, 6]     ->      %y: v4i32 = otheroutput %x slot 1 %y:
//   v4i32 = shuffle %all [1, 3, 5, 7]
//
// Fields that are longer than a register take several such accesses.
#include "ir/composer.h"
#include "prepare/abilities.h"
#include "prepare/passes.h"
#include "prepare/use_counts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace pleat {
namespace {

/// A stored lane is followed back through at most this many shuffles.
constexpr unsigned mostNestedShuffles = 10;

class AccessInterleaving final : public Pass {
public:
  explicit AccessInterleaving(PassContext &context) : Pass(context) {
    for (const AccessIntrinsic &entry : target_.accessIntrinsics) {
      const bool stores = entry.kind == AccessIntrinsic::Kind::InterleavedStore;
      if (!stores && entry.kind != AccessIntrinsic::Kind::InterleavedLoad)
        continue;
      const Rule &rule = target_.rules[target_.intrinsics[entry.intrinsic].rule];
      const Form &form = target_.form(target_.steps[rule.steps.first].op);
      const auto pattern = rule.pattern.of(target_.patterns);
      ways_.push_back({entry.intrinsic, &form, (stores ? pattern.back() : pattern.front()).type,
                       form.operands.count - 1});
    }
    std::ranges::sort(ways_, std::greater(),
                      [](const Way &way) { return std::pair(way.part.bits(), way.form); });
  }

  void run() override {
    if (ways_.empty() || !function_.mayContain(Op::Shuffle) || !findCandidates())
      return;
    parts_.clear();
    code_.rewrite(function_, [&](Value node) {
      const Op op = function_[node].op;
      if (!(op == Op::Load      ? splitLoad(node)
            : op == Op::Shuffle ? takeField(node)
                                : op == Op::Store && joinStore(node)))
        code_.place(node);
    });
  }

private:
  struct Way {
    uint32_t intrinsic;
    const Form *form;
    Type part;
    unsigned fields;
  };
  struct LoadedRecords {
    unsigned fields = 0;
    int32_t shuffles = 0; ///< How many of its uses pick out one of so many fields.
    Range parts = {};     ///< In parts_: the outputs of each access in turn.
  };
  /// Some lanes of one vector, with -1 for those that do not matter.
  struct Slice {
    Value source;
    llvm::SmallVector<int, 16> lanes;
  };

  /// Which field of the loaded records the shuffle picks out, if it does that.
  std::optional<unsigned> fieldOf(Value shuffle) const {
    const Value load = function_.operand(shuffle, 0);
    const unsigned lanes = function_.typeOf(shuffle).lanes(), all = function_.typeOf(load).lanes(),
                   fields = all / lanes;
    if (function_[load].op != Op::Load || fields < 2 || all % lanes != 0)
      return std::nullopt;
    std::optional<unsigned> field;
    for (const auto [lane, source] : llvm::enumerate(function_.shuffleMask(shuffle))) {
      if (source < 0)
        continue;
      const auto own = static_cast<unsigned>(source - lane * fields);
      if (own >= fields || own != field.value_or(own))
        return std::nullopt;
      field = own;
    }
    return field;
  }

  bool findCandidates() {
    bool isAny = false;
    loads_.assign(function_.nodes.size(), {});
    for (const BlockId block : function_.order)
      for (const Value node : function_.code(block)) {
        const Op op = function_[node].op;
        isAny |= op == Op::Store && function_[function_.operand(node, 0)].op == Op::Shuffle;
        if (op != Op::Shuffle || !fieldOf(node))
          continue;
        const Value load = function_.operand(node, 0);
        const unsigned fields = function_.typeOf(load).lanes() / function_.typeOf(node).lanes();
        LoadedRecords &records = loads_[load];
        if (records.fields == 0 || records.fields == fields) {
          records.fields = fields;
          ++records.shuffles;
          isAny = true;
        }
      }
    if (isAny)
      uses_.count(function_);
    return isAny;
  }

  /// The access with the longest registers into which the fields of the type can be cut, or null.
  const Way *wayFor(const Node &access, Type whole, unsigned fields) const {
    if (access.is(Node::Volatile) || access.access().isInOtherSpace || whole.lanes() % fields != 0)
      return nullptr;
    const Abilities abilities(target_, function_);
    for (const Way &way : ways_)
      if (way.form->is(Form::Stores) == (access.op == Op::Store) && way.fields == fields &&
          way.part.elementBits() == whole.elementBits() && whole.lanes() / fields % way.part.lanes() == 0 &&
          (way.form->features & ~function_.attributes.features) == 0 && abilities.isLegal(way.part) &&
          way.form->alignment <= access.alignment() && fields * way.part.bytes() % way.form->alignment == 0 &&
          (abilities.allowsUnalignedAccess() || way.part.element().bytes() <= access.alignment()))
        return &way;
    return nullptr;
  }

  bool splitLoad(Value load) {
    LoadedRecords &records = loads_[load];
    const Type whole = function_.typeOf(load);
    const Way *way = records.fields != 0 && records.shuffles == uses_[load]
                         ? wayFor(function_[load], whole, records.fields)
                         : nullptr;
    if (!way)
      return false;
    records.parts.first = parts_.size();
    for (unsigned offset = 0; offset < whole.bytes(); offset += way->fields * way->part.bytes()) {
      const Value address = code_.offsetAddress(function_.operand(load, 0), offset);
      const Value first = code_.add(Op::IntrinsicWithEffects, way->part, {address}, way->intrinsic);
      parts_.push_back(first);
      for (unsigned field = 1; field < way->fields; ++field)
        parts_.push_back(code_.add(Op::OtherOutput, way->part, {first}, field));
    }
    records.parts.count = parts_.size() - records.parts.first;
    return true;
  }

  bool takeField(Value shuffle) {
    const Value load = function_.operand(shuffle, 0);
    if (load.index >= loads_.size() || loads_[load].parts.empty())
      return false;
    const LoadedRecords records = loads_[load];
    Composer::Values pieces;
    for (unsigned index = fieldOf(shuffle).value_or(0); index < records.parts.count;
         index += records.fields) {
      const Value part = parts_[records.parts.first + index];
      pieces.push_back(
          code_.bitcast(part, function_.typeOf(part).withElement(function_.typeOf(load).element())));
    }
    function_.replace(shuffle, concatenate(pieces));
    return true;
  }

  Value concatenate(llvm::ArrayRef<Value> pieces) {
    if (pieces.size() == 1)
      return pieces[0];
    const size_t half = std::bit_floor(pieces.size() - 1);
    const Value low = concatenate(pieces.take_front(half));
    Value high = concatenate(pieces.drop_front(half));
    const auto lowLanes = static_cast<int>(function_.typeOf(low).lanes()),
               highLanes = static_cast<int>(function_.typeOf(high).lanes());
    if (highLanes < lowLanes) {
      auto padded = llvm::to_vector(llvm::seq(highLanes));
      padded.resize(lowLanes, -1);
      high = code_.shuffle(high, high, padded);
    }
    return code_.shuffle(low, high, llvm::to_vector(llvm::seq(lowLanes + highLanes)));
  }

  /// Whether the slice is as cheap to get as a register's part: its lanes are all alike or constant, or they
  /// are adjacent and aligned.
  bool isPlain(const Slice &slice) const {
    const Op op = function_[slice.source].op;
    if (op == Op::Splat || has(op, OpInfo::Blockless))
      return true;
    std::optional<int> first;
    for (const auto [index, lane] : llvm::enumerate(slice.lanes)) {
      const int own = lane - static_cast<int>(index);
      if (lane >= 0 && own != first.value_or(own))
        return false;
      first = lane >= 0 ? own : first;
    }
    return first && *first >= 0 && *first % static_cast<int>(slice.lanes.size()) == 0;
  }

  /// Follows the lanes back through shuffles, to the earliest vector of which they are a plain slice.
  std::optional<Slice> plainSliceOf(Slice slice) const {
    std::optional<Slice> found;
    for (unsigned depth = 0; depth < mostNestedShuffles && function_[slice.source].op == Op::Shuffle;
         ++depth) {
      const Value shuffle = slice.source;
      const auto count = static_cast<int>(function_.typeOf(function_.operand(shuffle, 0)).lanes());
      slice.source = {};
      for (int &lane : slice.lanes) {
        lane = lane < 0 ? lane : function_.shuffleMask(shuffle)[lane];
        if (lane < 0)
          continue;
        const Value source = function_.operand(shuffle, lane / count);
        if (slice.source && slice.source != source)
          return found;
        slice.source = source;
        lane %= count;
      }
      if (!slice.source)
        return Slice{function_.undefined(function_.typeOf(shuffle)), slice.lanes};
      if (isPlain(slice))
        found = slice;
    }
    return found;
  }

  /// Appends the slices that each access stores. False if the value does not weave so many fields together.
  bool findSlices(Value stored, const Way &way, std::vector<Slice> &slices) const {
    const unsigned step = way.fields * way.part.lanes();
    for (unsigned first = 0; first < function_.typeOf(stored).lanes(); first += step)
      for (unsigned field = 0; field < way.fields; ++field) {
        Slice wanted{stored, {}};
        for (unsigned lane = first + field; lane < first + step; lane += way.fields)
          wanted.lanes.push_back(static_cast<int>(lane));
        std::optional<Slice> slice = plainSliceOf(std::move(wanted));
        if (!slice)
          return false;
        slices.push_back(std::move(*slice));
      }
    // If the value fits one register, a single permutation beats moving the slices into place.
    return !Abilities(target_, function_).isLegal(function_.typeOf(stored)) ||
           llvm::all_of(slices, [&](const Slice &slice) {
             return function_.typeOf(slice.source).lanes() == way.part.lanes();
           });
  }

  bool joinStore(Value store) {
    const Value stored = function_.operand(store, 0);
    if (function_[stored].op != Op::Shuffle || uses_[stored] != 1)
      return false;
    for (unsigned fields = 2; fields < maxCaptures; ++fields) {
      const Way *way = wayFor(function_[store], function_.typeOf(stored), fields);
      std::vector<Slice> slices;
      if (!way || !findSlices(stored, *way, slices))
        continue;
      for (size_t first = 0; first < slices.size(); first += fields) {
        Composer::Values operands{code_.offsetAddress(function_.operand(store, 1),
                                                      static_cast<int64_t>(first * way->part.bytes()))};
        for (const Slice &slice : std::span(slices).subspan(first, fields))
          operands.push_back(code_.bitcast(valueOf(slice), way->part));
        code_.add(Op::IntrinsicWithEffects, Type(), operands, way->intrinsic);
      }
      return true;
    }
    return false;
  }

  Value valueOf(const Slice &slice) {
    const Node source = function_[slice.source];
    const Type type = source.type.withLanes(slice.lanes.size());
    if (source.op == Op::Splat)
      return source.type == type ? slice.source : code_.splat(function_.operand(slice.source, 0), type);
    if (source.op == Op::Constant || source.op == Op::Undefined)
      return function_.create(source.op, type, {}, source.immediate);
    return source.type == type && source.op != Op::Data
               ? slice.source
               : code_.shuffle(slice.source, slice.source, slice.lanes);
  }

  Composer code_;
  UseCounts uses_;
  std::vector<Way> ways_; ///< Those with the longest registers first.
  IdVector<Value, LoadedRecords> loads_;
  std::vector<Value> parts_;
};

} // namespace

std::unique_ptr<Pass> createAccessInterleaving(PassContext &context) {
  return std::make_unique<AccessInterleaving>(context);
}

} // namespace pleat
