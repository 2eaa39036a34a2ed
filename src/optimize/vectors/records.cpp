#include "optimize/vectors/records.h"

#include "optimize/vectors/lanewise.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::optimize {
namespace {

class RecordWeaver {
public:
  using Fields = Composer::Values;

  RecordWeaver(Composer &code, const Fields &fields, bool isReversed)
      : code_(code), function_(code.function()), count_(static_cast<int>(fields.size())),
        lanes_(static_cast<int>(code.typeOf(fields[0]).lanes())), isReversed_(isReversed) {}

  Value byShuffles(Fields fields) {
    for (; fields.size() > 1; fields.truncate((fields.size() + 1) / 2)) {
      const int half = static_cast<int>(code_.typeOf(fields[0]).lanes());
      for (size_t left = 0; left < fields.size(); left += 2) {
        const Value right = left + 1 < fields.size() ? fields[left + 1] : Value();
        fields[left / 2] = pickLanes(code_, fields[left], right, 2 * half,
                                     [&](int lane) { return lane < half || right ? lane : -1; });
      }
    }
    return pick(fields[0], [&](int field, int lane) { return field * lanes_ + lane; });
  }

  /// None if the fields are not computed alike. What it has written until then is dead.
  Value wholly(const Fields &fields) {
    constexpr size_t maxOperations = 64;
    for (const auto &[known, whole] : woven_)
      if (known == fields)
        return whole;
    const Value whole = ++attempts_ <= maxOperations ? weave(fields) : Value();
    return woven_.emplace_back(fields, whole).second;
  }

private:
  Value pick(Value source, llvm::function_ref<int(int field, int lane)> laneFor) {
    return pickLanes(code_, source, {}, count_ * lanes_, [&](int element) {
      return laneFor(element % count_, isReversed_ ? lanes_ - 1 - element / count_ : element / count_);
    });
  }

  Value weave(const Fields &fields) {
    const Node first = function_[fields[0]];
    const auto all = [&](auto test) { return llvm::all_of(fields, test); };
    const auto sourceOf = [&](Value field) { return function_.operand(field, 0); };
    if (all([&](Value field) { return isOneOf(function_[field].op, {Op::Splat, Op::Constant}); }))
      return repeated(fields);
    if (all([&](Value field) {
          return function_[field].op == Op::Shuffle && sourceOf(field) == sourceOf(fields[0]) &&
                 function_[function_.operand(field, 1)].op == Op::Undefined;
        }))
      return pick(sourceOf(fields[0]),
                  [&](int field, int lane) { return function_.shuffleMask(fields[field])[lane]; });
    if (llvm::all_equal(fields) &&
        !(resizesInteger(first.op) && function_[sourceOf(fields[0])].op == Op::Shuffle))
      return first.type.isVector() ? pick(fields[0], [](int, int lane) { return lane; }) : fields[0];
    // A strict operation must run even when nothing uses it any more.
    if (!isLanewise(first.op) || first.is(Node::StrictFloat) || !first.type.isVector() ||
        !all([&](Value field) {
          return function_[field].op == first.op && function_[field].flags == first.flags &&
                 function_.typeOf(sourceOf(field)) == function_.typeOf(sourceOf(fields[0]));
        }))
      return {};
    Fields operands;
    for (unsigned position = 0; position < first.operands.count; ++position) {
      const Fields parts(
          llvm::map_range(fields, [&](Value field) { return function_.operand(field, position); }));
      if (!operands.emplace_back(wholly(parts)))
        return {};
    }
    return computeLanes(code_, first.op, first.type.withLanes(count_ * lanes_), operands, first.flags);
  }

  /// Each field is the same in all its lanes.
  Value repeated(const Fields &fields) {
    const Type type = function_.typeOf(fields[0]);
    if (!type.isVector())
      return {};
    Fields record, all;
    for (const Value field : fields)
      record.push_back(function_.isConstant(field)
                           ? function_.constant(type.element(), function_[field].immediate)
                           : function_.operand(field, 0));
    for (int lane = 0; lane < lanes_; ++lane)
      all.append(record);
    return buildLanes(code_, all);
  }

  Composer &code_;
  Function &function_;
  const int count_, lanes_;
  const bool isReversed_;
  size_t attempts_ = 0;
  llvm::SmallVector<std::pair<Fields, Value>, 8> woven_;
};

} // namespace

Value weaveRecords(Composer &code, const Composer::Values &fields, bool isReversed) {
  RecordWeaver weaver(code, fields, isReversed);
  const Value whole = fields.size() > 1 ? weaver.wholly(fields) : Value();
  return whole ? whole : weaver.byShuffles(fields);
}

} // namespace pleat::optimize
