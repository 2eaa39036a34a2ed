// Decides a question by making a decision diagram for each bit of each term. With the variables' bits
// interleaved, those of sums, comparisons, shifts and bit counts are small at any width, where a SAT solver
// may need minutes. Those of products are not.
#include "prove/diagrams.h"
#include "prove/solver.h"

#include <llvm/ADT/STLExtras.h>

#include <unordered_map>

namespace pleat::prove {
namespace {

using enum TermKind;
using llvm::APInt;
/// The lowest first.
using Bits = std::vector<Diagram>;

constexpr Diagram never = Diagrams::never, always = Diagrams::always;

bool isShift(Term term) { return term.is(Shl) || term.is(LShr) || term.is(AShr); }

/// A bit that steers others must be tested before them, or a diagram would have to remember all that it may
/// choose from. These are in the order of testing.
enum class Use : uint8_t { ShiftCount, Condition, Data };

struct Input {
  Use use;
  unsigned position;
  size_t variable;
};

/// The bits of all the variables, in the order of testing.
std::vector<Input> orderInputs(const Question &question) {
  llvm::DenseSet<const TermNode *> counts, data;
  llvm::DenseSet<std::pair<const TermNode *, unsigned>> countBits;
  for (const Term term : llvm::reverse(question.parts)) {
    const bool isCount = counts.contains(term.node()), isData = data.contains(term.node());
    const bool compares = term.is(Eq) || term.is(ULt) || term.is(SLt);
    const bool combines = term.is(Add) || term.is(Sub) ||
                          (compares && !term.operand(0).isConstant() && !term.operand(1).isConstant());
    const bool isField = term.is(Extract) && term.operand(0).is(Variable);
    for (unsigned offset = 0; isField && isCount && offset < term.width(); ++offset)
      countBits.insert({term.operand(0).node(), term->detail + offset});
    for (const auto &[position, operand] : llvm::enumerate(term->operands)) {
      if ((isCount && !isField) || (isShift(term) && position == 1))
        counts.insert(operand.node());
      if (combines || (isData && !compares && !(term.is(Choose) && position == 0)))
        data.insert(operand.node());
    }
  }
  std::vector<Input> inputs;
  for (const auto &[index, variable] : llvm::enumerate(question.variables))
    for (unsigned position = 0; position < variable.width(); ++position) {
      const bool isCount =
          counts.contains(variable.node()) || countBits.contains({variable.node(), position});
      inputs.push_back({isCount                          ? Use::ShiftCount
                        : data.contains(variable.node()) ? Use::Data
                                                         : Use::Condition,
                        position, index});
    }
  // With the high bits first, each carry is a few nodes on top of the one before.
  std::ranges::sort(
      inputs, {}, [](const Input &input) { return std::tuple(input.use, ~input.position, input.variable); });
  return inputs;
}

class Circuits {
public:
  Circuits(const Question &question, unsigned effort)
      : question_(question), diagrams_(effort), inputs_(orderInputs(question)) {
    for (const Term variable : question.variables)
      bits_[variable.node()].resize(variable.width());
    for (const auto &[number, input] : llvm::enumerate(inputs_))
      bits_[question.variables[input.variable].node()][input.position] = diagrams_.bit(number);
    for (const Term part : question.parts) {
      unsigned depth = 0;
      for (const Term operand : part->operands)
        depth = std::max(depth, ranks_.at(operand.node()).first + (part.width() > 1 ? 1 : 0));
      ranks_.try_emplace(part.node(), depth, ranks_.size());
    }
  }

  Answer decide() {
    for (const Term truth : simplestFirst(question_.conjuncts))
      assumed_ = narrow(assumed_, truth, true);
    if (assumed_ == never)
      return {Status::Proved};
    Answer answer{Status::Refuted};
    for (const Term variable : question_.variables)
      answer.values.emplace_back(variable.width(), 0);
    for (const uint32_t number : diagrams_.satisfy(assumed_))
      answer.values[inputs_[number].variable].setBit(inputs_[number].position);
    return answer;
  }

  /// See withPairsCut.
  TermList cut(std::vector<Term> pairs) {
    // The widest get whole variables, of which the others are then fields.
    std::ranges::sort(pairs, {}, [&](Term term) { return std::pair(~term.width(), ranks_.at(term.node())); });
    Terms &terms = pairs[0].terms();
    llvm::DenseMap<uint32_t, Term> known{{never.edge, terms.truth(false)}, {always.edge, terms.truth(true)}};
    llvm::DenseMap<const TermNode *, Term> images;
    for (const Term term : pairs) {
      const Bits &bits = bitsOf(term);
      const Term variable = terms.variable(term.width());
      TermList parts;
      for (const auto &[position, bit] : llvm::enumerate(bits)) {
        parts.push_back(known.try_emplace(bit.edge, variable.bit(position)).first->second);
        known.try_emplace((~bit).edge, ~parts.back());
      }
      images[term.node()] = concat(parts);
    }
    return substitute(question_.conjuncts,
                      [&](Term term, const TermList &) { return images.lookup(term.node()); });
  }

private:
  /// Simple truths often exclude the inputs for which the others' diagrams are huge,
  /// such as those that make a result poison.
  TermList simplestFirst(TermList truths) const {
    std::ranges::sort(truths, {}, [&](Term truth) { return ranks_.at(truth.node()); });
    return truths;
  }

  /// The inputs within `care` for which the truth has that value.
  Diagram narrow(Diagram care, Term truth, bool holds) {
    if (care == never)
      return never;
    if (truth.is(Not))
      return narrow(care, truth.operand(0), !holds);
    const std::tuple key(truth.node(), care.edge, holds ? 1U : 0U);
    if (const auto known = narrowed_.find(key); known != narrowed_.end())
      return known->second;
    diagrams_.spend();
    Diagram result = never;
    if (truth.is(holds ? And : Or)) {
      result = care;
      for (const Term operand : simplestFirst(truth->operands))
        result = narrow(result, operand, holds);
    } else if (truth.is(And) || truth.is(Or)) {
      for (const Term operand : truth->operands)
        result = diagrams_.either(result, narrow(care, operand, holds));
    } else if (truth.is(Eq) && !holds) {
      for (const auto &[a, b] : llvm::zip(bitsOf(truth.operand(0)), bitsOf(truth.operand(1))))
        result = diagrams_.either(result, diagrams_.both(care, diagrams_.differ(a, b)));
    } else {
      result = diagrams_.both(care, holds ? bitsOf(truth)[0] : ~bitsOf(truth)[0]);
    }
    return narrowed_[key] = result;
  }

  const Bits &bitsOf(Term term) {
    if (!bits_.contains(term.node())) {
      for (const Term operand : term->operands)
        bitsOf(operand);
      bits_[term.node()] = build(term);
    }
    return bits_.at(term.node());
  }

  Bits choose(Diagram condition, Bits ifTrue, const Bits &ifFalse) {
    for (auto [bit, other] : llvm::zip(ifTrue, ifFalse))
      bit = diagrams_.choose(condition, bit, other);
    return ifTrue;
  }

  /// Leaves a + b, or a - b, in `a`. Gives the carry, or the borrow.
  Diagram add(Bits &a, const Bits &b, bool subtracts) {
    Diagram carry = never;
    for (auto [bit, other] : llvm::zip(a, b)) {
      const Diagram differ = diagrams_.differ(bit, other);
      bit = diagrams_.differ(differ, carry);
      carry = diagrams_.choose(subtracts ? ~differ : differ, carry, other);
    }
    return carry;
  }

  Diagram isBelow(const Bits &a, const Bits &b, bool isSigned) {
    Diagram below = never;
    for (const auto &[position, bit, other] : llvm::enumerate(a, b))
      below = diagrams_.choose(diagrams_.differ(bit, other),
                               isSigned && position + 1 == a.size() ? bit : other, below);
    return below;
  }

  Bits negatedIf(Diagram condition, const Bits &bits) {
    Bits negated(bits.size(), never);
    add(negated, bits, true);
    return choose(condition, negated, bits);
  }

  static Bits shifted(Bits bits, TermKind kind, size_t count) {
    const Diagram filler = kind == AShr ? bits.back() : never;
    const auto distance = static_cast<ptrdiff_t>(std::min(count, bits.size()));
    if (kind == Shl)
      std::fill(bits.begin(), std::shift_right(bits.begin(), bits.end(), distance), filler);
    else
      std::fill(std::shift_left(bits.begin(), bits.end(), distance), bits.end(), filler);
    return bits;
  }

  Bits shift(Bits bits, TermKind kind, const Bits &count) {
    Diagram isTooFar = never;
    for (const auto &[position, bit] : llvm::enumerate(count))
      if (position < llvm::Log2_32_Ceil(bits.size()))
        bits = choose(bit, shifted(bits, kind, size_t{1} << position), bits);
      else
        isTooFar = diagrams_.either(isTooFar, bit);
    return choose(isTooFar, shifted(bits, kind, bits.size()), bits);
  }

  /// A run of ones in the multiplier takes one subtraction and one addition, as in Booth's method.
  Bits multiply(const Bits &a, Bits multiplier) {
    const Bits zero(a.size(), never);
    for (Diagram &bit : multiplier)
      bit = diagrams_.both(bit, assumed_);
    multiplier.push_back(never);
    Bits product = zero;
    Diagram carry = never;
    for (size_t position = 0; position < a.size(); ++position) {
      const Diagram isOdd = diagrams_.differ(multiplier[position], carry), next = multiplier[position + 1];
      for (const bool subtracts : {false, true})
        if (const Diagram isDue = diagrams_.both(isOdd, subtracts ? next : ~next); isDue != never)
          add(product, choose(isDue, shifted(a, Shl, position), zero), subtracts);
      carry = diagrams_.choose(isOdd, next, carry);
    }
    return product;
  }

  /// Long division, which for a divisor of zero gives what SMT-LIB says.
  Bits divide(const Bits &a, const Bits &b, bool wantsRemainder) {
    Bits quotient(a.size()), remainder(a.size(), never);
    for (size_t position = a.size(); position-- > 0;) {
      remainder = shifted(remainder, Shl, 1);
      remainder[0] = a[position];
      Bits reduced = remainder;
      quotient[position] = ~add(reduced, b, true);
      remainder = choose(quotient[position], reduced, remainder);
    }
    return wantsRemainder ? remainder : quotient;
  }

  Bits build(Term term) {
    Bits a;
    if (term.isConstant()) {
      for (unsigned position = 0; position < term.width(); ++position)
        a.push_back(term->bits[position] ? always : never);
      return a;
    }
    a = bits_.at(term.operand(0).node());
    const Bits &b = bits_.at(term->operands.back().node());
    switch (term->kind) {
    case Not:
    case And:
    case Or:
    case Xor:
      for (auto [bit, other] : llvm::zip(a, b))
        bit = term.is(Not)   ? ~bit
              : term.is(And) ? diagrams_.both(bit, other)
              : term.is(Or)  ? diagrams_.either(bit, other)
                             : diagrams_.differ(bit, other);
      return a;
    case Add:
    case Sub: add(a, b, term.is(Sub)); return a;
    case Mul: {
      const bool isFirstDeeper = !term.operand(1).isConstant() &&
                                 ranks_.at(term.operand(0).node()) > ranks_.at(term.operand(1).node());
      return isFirstDeeper ? multiply(b, a) : multiply(a, b);
    }
    case UDiv:
    case URem: return divide(a, b, term.is(URem));
    case SDiv:
    case SRem: {
      const Bits magnitude = negatedIf(a.back(), a),
                 result = divide(magnitude, negatedIf(b.back(), b), term.is(SRem));
      return negatedIf(term.is(SRem) ? a.back() : diagrams_.differ(a.back(), b.back()), result);
    }
    case Shl:
    case LShr:
    case AShr: return shift(a, term->kind, b);
    case Concat:
      for (const Term part : llvm::drop_begin(term->operands))
        llvm::append_range(a, bits_.at(part.node()));
      return a;
    case Extract: return llvm::ArrayRef(a).slice(term->detail, term.width());
    case Repeat: return Bits(term.width(), a[0]);
    case Choose: return choose(a[0], bits_.at(term.operand(1).node()), b);
    case Eq: {
      Diagram differ = never;
      for (const auto &[bit, other] : llvm::zip(a, b))
        differ = diagrams_.either(differ, diagrams_.differ(bit, other));
      return {~differ};
    }
    default: assert(term.is(ULt) || term.is(SLt)); return {isBelow(a, b, term.is(SLt))};
    }
  }

  const Question &question_;
  Diagrams diagrams_;
  std::vector<Input> inputs_;
  Diagram assumed_ = always; ///< The conjuncts so far. Where they fail, the bits of a term do not matter.
  std::unordered_map<const TermNode *, Bits> bits_;
  llvm::DenseMap<const TermNode *, std::pair<unsigned, unsigned>> ranks_; ///< Each term's depth and position.
  llvm::DenseMap<std::tuple<const TermNode *, uint32_t, unsigned>, Diagram> narrowed_;
};

bool rounds(const Question &question) {
  return llvm::any_of(question.parts, [](Term part) { return part.is(Rounded) || part.is(Raised); });
}

/// The terms of just two variables that a term of more variables uses.
std::vector<Term> largestPairs(const Question &question) {
  llvm::DenseMap<const TermNode *, TermList> supports; // With at most three variables each.
  llvm::DenseSet<const TermNode *> seen;
  std::vector<Term> pairs;
  for (const Term part : question.parts) {
    TermList support(part.is(Variable) ? 1 : 0, part);
    for (const Term operand : part->operands)
      for (const Term variable : supports.at(operand.node()))
        if (support.size() < 3 && !llvm::is_contained(support, variable))
          support.push_back(variable);
    for (const Term operand : part->operands)
      if (support.size() == 3 && supports.at(operand.node()).size() == 2 &&
          seen.insert(operand.node()).second)
        pairs.push_back(operand);
    supports[part.node()] = support;
  }
  return pairs;
}

} // namespace

TermList withPairsCut(const Question &question, unsigned effort) {
  const std::vector<Term> pairs = largestPairs(question);
  try {
    return pairs.empty() || rounds(question) ? TermList() : Circuits(question, effort).cut(pairs);
  } catch (const Diagrams::Exhausted &) {
    return {};
  }
}

Answer decideByDiagrams(const Question &question, unsigned effort) {
  if (rounds(question))
    return {Status::Tested};
  try {
    return Circuits(question, effort).decide();
  } catch (const Diagrams::Exhausted &) {
    return {Status::Tested};
  }
}

} // namespace pleat::prove
