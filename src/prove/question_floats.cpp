// States rounding in SMT-LIB's theory of floats. That theory has no exceptions, so they are defined here as
// IEEE 754 defines them: by the results that another rounding, or an unbounded exponent, would give.
#include "prove/solver.h"

#include "ir/evaluate.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace pleat::prove {
namespace {

using llvm::APFloat;
using llvm::formatv;

struct Format {
  unsigned exponentBits, precision;

  static Format of(Type type) {
    const llvm::fltSemantics &semantics = floatSemanticsOf(type);
    return {static_cast<unsigned>(std::bit_width<unsigned>(APFloat::semanticsMaxExponent(semantics))) + 1,
            APFloat::semanticsPrecision(semantics)};
  }
  std::string convert() const { return formatv("(_ to_fp {0} {1})", exponentBits, precision); }
};

/// An explicit integer bit that contradicts the exponent makes a NaN, or else the smallest normal exponent.
std::string floatOf(const std::string &bits, Type type) {
  if (type.bits() != 80)
    return formatv("({0} {1})", Format::of(type).convert(), bits);
  return formatv("(let ((e ((_ extract 78 64) {0})) (i ((_ extract 63 63) {0})))"
                 " (ite (and (= i #b0) (distinct e (_ bv0 15))) (_ NaN 15 64)"
                 " (fp ((_ extract 79 79) {0}) (ite (= e (_ bv0 15)) ((_ zero_extend 14) i) e)"
                 " ((_ extract 62 0) {0}))))",
                 bits);
}

std::string bitsOf(const std::string &value, Type type) {
  std::string bits = "(fp.to_ieee_bv " + value + ")";
  if (type.bits() == 80)
    bits = formatv("(let ((b {0})) (concat ((_ extract 78 63) b)"
                   " (ite (= ((_ extract 77 63) b) (_ bv0 15)) #b0 #b1) ((_ extract 62 0) b)))",
                   bits);
  return formatv("(ite (fp.isNaN {0}) {1} {2})", value,
                 bitsText(APFloat::getQNaN(floatSemanticsOf(type)).bitcastToAPInt()), bits);
}

/// The operation on these values. They have the result's format, unless it is a conversion.
std::string operate(Op op, Format result, const std::string &rounding, llvm::ArrayRef<std::string> values) {
  const auto call = [&](const std::string &name, const std::string &mode) {
    return "(" + name + " " + mode + " " + llvm::join(values, " ") + ")";
  };
  switch (op) {
  case Op::FAdd: return call("fp.add", rounding);
  case Op::FMul: return call("fp.mul", rounding);
  case Op::FDiv: return call("fp.div", rounding);
  case Op::FSqrt: return call("fp.sqrt", rounding);
  case Op::UnsignedToFloat:
  case Op::SignedToFloat:
  case Op::FExtend:
  case Op::FTruncate: return call(result.convert(), rounding);
  default: return call(std::string(infoOf(op).spelling), rounding); // See isKnownToSolver.
  }
}

std::string anyOf(llvm::ArrayRef<std::string> values, llvm::StringRef test) {
  std::string text = "(or false";
  for (const std::string &value : values)
    text += formatv(" ({0} {1})", test, value);
  return text + ")";
}

/// `values` are the operands, `m` is the rounding mode and `r` the result.
std::string flagsOf(const FloatOperation &operation, llvm::ArrayRef<std::string> bits,
                    llvm::ArrayRef<std::string> values) {
  const auto &[op, from, to] = operation;
  const Format format = Format::of(to);
  const llvm::ArrayRef<std::string> floats = from.isFloat() ? values : llvm::ArrayRef<std::string>();
  std::string signals = "(or false";
  for (const auto &[value, itsBits] : llvm::zip(floats, bits))
    signals += formatv(" (and (fp.isNaN {0}) (= ((_ extract {1} {1}) {2}) #b0))", value,
                       Format::of(from).precision - 2, itsBits);
  signals += ")";
  const std::string invalid =
      formatv("(or {0} (and (fp.isNaN r) (not {1})))", signals, anyOf(floats, "fp.isNaN"));
  std::string dividesByZero = "false", inexact = "false", overflow = "false", tiny = "false";
  if (op == Op::FDiv)
    dividesByZero =
        formatv("(and (fp.isZero {1}) (or (fp.isNormal {0}) (fp.isSubnormal {0})))", values[0], values[1]);
  if (from.isInteger() || isOneOf(op, {Op::FAdd, Op::FMul, Op::FDiv, Op::FSqrt, Op::FTruncate})) {
    inexact = formatv("(not (or (fp.isNaN r) (fp.eq {0} {1})))", operate(op, format, "RTP", values),
                      operate(op, format, "RTN", values));
    // One more bit of exponent moves both ends of the range far enough away. An integer counts as having 8.
    const Format wide{std::max(format.exponentBits, from.isFloat() ? Format::of(from).exponentBits : 8) + 1,
                      format.precision};
    std::vector<std::string> widened(values);
    if (from == to)
      for (std::string &value : widened)
        value = formatv("({0} RNE {1})", wide.convert(), value);
    const auto limit = [&](const APFloat &value) -> std::string {
      return formatv("({0} RNE {1})", wide.convert(), floatOf(bitsText(value.bitcastToAPInt()), to));
    };
    const std::string unbounded = "(fp.abs " + operate(op, wide, "m", widened) + ")";
    overflow = formatv("(fp.gt {0} {1})", unbounded, limit(APFloat::getLargest(floatSemanticsOf(to))));
    tiny = formatv("(fp.lt {0} {1})", unbounded, limit(APFloat::getSmallestNormalized(floatSemanticsOf(to))));
  }
  std::string text = "(let ((inexact " + inexact + ")) (concat #b00";
  for (const std::string &flag : {std::string("inexact"), "(and inexact " + tiny + ")",
                                  "(and inexact " + overflow + ")", dividesByZero, invalid})
    text += " (ite " + flag + " #b1 #b0)";
  return text + "))";
}

} // namespace

std::string defineOnFloats(Term term, llvm::ArrayRef<std::string> operands) {
  const auto &[op, from, to] = term->floats;
  const llvm::ArrayRef<std::string> bits = operands.drop_front();
  std::vector<std::string> values;
  // An integer is widened, so that it can be converted as a signed one.
  for (const std::string &operand : bits)
    values.push_back(from.isFloat()
                         ? floatOf(operand, from)
                         : formatv("((_ {0}_extend {1}) {2})", op == Op::SignedToFloat ? "sign" : "zero",
                                   std::max(1, static_cast<int>(to.bits() - from.bits())), operand)
                               .str());
  return formatv("(let ((m (ite (= {0} #b00) RTZ (ite (= {0} #b01) RNE (ite (= {0} #b10) RTP RTN)))))"
                 " (let ((r {1})) {2}))",
                 operands[0], operate(op, Format::of(to), "m", values),
                 term.is(TermKind::Rounded) ? bitsOf("r", to) : flagsOf(term->floats, bits, values));
}

} // namespace pleat::prove
