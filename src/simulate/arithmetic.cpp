// The functions of libgcc and libm that correspond to generic operations. The IR's evaluator computes them.
#include "simulate/fault.h"
#include "simulate/library.h"

namespace pleat::simulation {
namespace {

/// A type, with its spelling in libgcc's names: "si" for i32, "df" for f64.
struct Mode {
  std::string name;
  Type type;
  const char *libmSuffix = nullptr;
};

struct NamedOperation {
  const char *name;
  Op op;
};

llvm::APInt compute(Op op, Type result, LibraryCall &call) {
  const std::optional<Datum> value = evaluate(op, result, call.arguments, {}, &call.floats);
  if (!value)
    throw Fault("a division by zero, or one that overflows");
  return value->bits;
}

void addOperation(Library &library, const std::string &name, Op op, Type result, Type operand) {
  library[name] = {result, std::vector(infoOf(op).operandCount, operand),
                   [=](LibraryCall &call) { return compute(op, result, call); }};
}

/// Adds a soft-float comparison. Its result is -1, 0 or 1 as the first operand is below, equal to or above
/// the second.
void addComparison(Library &library, const std::string &name, Type type, Type integer, int ifUnordered,
                   bool signals) {
  library[name] = {integer, {type, type}, [=](LibraryCall &call) {
                     const auto holds = [&](Op op) { return compute(op, i1, call).isOne(); };
                     const int order =
                         holds(Op::FUnordered) ? ifUnordered : holds(Op::FOGt) - holds(Op::FOLt);
                     call.floats.raised = call.floats.raisedIf(signals);
                     return llvm::APInt(32, order, /*isSigned=*/true);
                   }};
}

void addFloatFunctions(Library &library, const Mode &mode, Type integer) {
  const Type type = mode.type;
  for (const auto [name, op] :
       {NamedOperation{"__add", Op::FAdd}, {"__sub", Op::FSub}, {"__mul", Op::FMul}, {"__div", Op::FDiv}})
    addOperation(library, name + mode.name + "3", op, type, type);
  for (const char *name : {"__eq", "__ne"})
    addComparison(library, name + mode.name + "2", type, integer, 1, false);
  for (const char *name : {"__lt", "__le"})
    addComparison(library, name + mode.name + "2", type, integer, 1, true);
  for (const char *name : {"__gt", "__ge"})
    addComparison(library, name + mode.name + "2", type, integer, -1, true);
  library["__unord" + mode.name + "2"] = {
      integer, {type, type}, [](LibraryCall &call) { return compute(Op::FUnordered, i1, call).zext(32); }};
  if (!mode.libmSuffix)
    return;
  static constexpr NamedOperation libm[] = {
      {"fmod", Op::FRem},           {"sqrt", Op::FSqrt},  {"fma", Op::FusedMulAdd},
      {"floor", Op::Floor},         {"ceil", Op::Ceil},   {"trunc", Op::RoundToZero},
      {"round", Op::Round},         {"rint", Op::Rint},   {"roundeven", Op::RoundEven},
      {"nearbyint", Op::NearbyInt}, {"fabs", Op::FAbs},   {"copysign", Op::CopySign},
      {"fmin", Op::FMinNum},        {"fmax", Op::FMaxNum}};
  for (const auto [name, op] : libm)
    addOperation(library, std::string(name) + mode.libmSuffix, op, type, type);
}

} // namespace

void addFloatEnvironment(Library &library, const model::FloatUnit &unit, Type integer) {
  const auto add = [&](const char *name, std::vector<Type> parameters, auto body) {
    library[name] = {integer, std::move(parameters),
                     [body](LibraryCall &call) { return llvm::APInt(64, body(call)); }};
  };
  add("fegetround", {}, [=](LibraryCall &call) { return unit.withRounding(0, call.floats.rounding); });
  add("fesetround", {integer}, [=](LibraryCall &call) {
    const llvm::RoundingMode rounding = unit.roundingIn(call.number(0));
    if (unit.withRounding(0, rounding) != call.number(0))
      return 1;
    call.floats.rounding = rounding;
    return 0;
  });
  add("fetestexcept", {integer},
      [=](LibraryCall &call) { return unit.statusBitsFor(call.floats.raised) & call.number(0); });
  add("feclearexcept", {integer}, [=](LibraryCall &call) {
    call.floats.raised &= ~unit.flagsIn(call.number(0));
    return 0;
  });
  add("feraiseexcept", {integer}, [=](LibraryCall &call) {
    call.floats.raised |= unit.flagsIn(call.number(0));
    return 0;
  });
}

void addArithmetic(Library &library, Type cInt, bool longDoubleIsQuad) {
  const Mode integers[] = {{"si", i32}, {"di", i64}, {"ti", Type::integer(128)}};
  const Mode floats[] = {{"hf", Type::floating(16)},
                         {"bf", Type(Type::Kind::BrainFloat, 16)},
                         {"sf", f32, "f"},
                         {"df", f64, ""},
                         {"xf", Type::floating(80), longDoubleIsQuad ? nullptr : "l"},
                         {"tf", Type::floating(128), longDoubleIsQuad ? "l" : "f128"}};
  static constexpr NamedOperation integerOperations[] = {{"__mul", Op::Mul},
                                                         {"__div", Op::SDiv},
                                                         {"__udiv", Op::UDiv},
                                                         {"__mod", Op::SRem},
                                                         {"__umod", Op::URem}};
  for (const Mode &integer : integers)
    for (const auto [name, op] : integerOperations)
      addOperation(library, name + integer.name + "3", op, integer.type, integer.type);

  for (const Mode &real : floats) {
    addFloatFunctions(library, real, cInt);
    for (const Mode &integer : integers) {
      addOperation(library, "__fix" + real.name + integer.name, Op::FloatToSigned, integer.type, real.type);
      addOperation(library, "__fixuns" + real.name + integer.name, Op::FloatToUnsigned, integer.type,
                   real.type);
      addOperation(library, "__float" + integer.name + real.name, Op::SignedToFloat, real.type, integer.type);
      addOperation(library, "__floatun" + integer.name + real.name, Op::UnsignedToFloat, real.type,
                   integer.type);
    }
    for (const Mode &wider : floats) {
      if (wider.type.bits() <= real.type.bits())
        continue;
      addOperation(library, "__extend" + real.name + wider.name + "2", Op::FExtend, wider.type, real.type);
      addOperation(library, "__trunc" + wider.name + real.name + "2", Op::FTruncate, real.type, wider.type);
    }
  }
}

} // namespace pleat::simulation
