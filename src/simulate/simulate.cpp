#include "simulate/simulate.h"

#include "ir/error.h"
#include "simulate/processor.h"

#include <llvm/ADT/Twine.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <map>
#include <ranges>

namespace pleat::simulation {
namespace {

/// Copies the arguments into memory, and returns argv. The null pointer at its end also serves as an empty
/// environment.
uint64_t placeArguments(Memory &memory, Type pointer, std::span<const std::string> arguments) {
  const uint64_t list = memory.allocate(Memory::Kind::Writable, (arguments.size() + 1) * pointer.bytes(),
                                        pointer.bytes(), "argv");
  for (uint64_t entry = list; const std::string &argument : arguments) {
    const uint64_t address =
        memory.allocate(Memory::Kind::Writable, argument.size() + 1, 1, "an argument of main");
    std::ranges::copy(argument, memory.write(address, argument.size()).begin());
    memory.store(llvm::APInt(pointer.bits(), address), entry);
    entry += pointer.bytes();
  }
  return list;
}

/// The addresses of the functions, sorted by priority. Those of equal priority keep their order.
std::vector<uint64_t> byPriority(const Program &program, std::span<const Initializer> initializers) {
  std::multimap<uint32_t, uint64_t> addresses;
  for (const Initializer &initializer : initializers)
    addresses.emplace(initializer.priority, program.symbolAddresses[initializer.function.index()]);
  const auto inOrder = std::views::values(addresses);
  return {inOrder.begin(), inOrder.end()};
}

int runProgram(Program &program, Processor &processor, const Options &options) {
  const Module &module = program.module;
  const auto main = std::ranges::find(module.symbols, "main", &Symbol::name);
  if (main == module.symbols.end() || !main->isDefined)
    throw CompileError("the module defines no function 'main'");
  const Type pointer = pointerOf(program.target, module);
  const uint64_t count = options.arguments.size(),
                 list = placeArguments(program.memory, pointer, options.arguments);
  const uint64_t arguments[] = {count, list, list + count * pointer.bytes()};

  Exit exit{0, true};
  try {
    for (const uint64_t constructor : byPriority(program, module.constructors))
      processor.call(constructor, arguments);
    exit.status = processor.call(program.symbolAddresses[main - module.symbols.begin()], arguments);
    const auto routine = std::ranges::find(program.routines, "main", &Routine::name);
    if (routine != program.routines.end() && routine->function.signature.results.empty())
      exit.status = 0;
  } catch (const Exit &early) {
    exit = early;
  }
  try {
    const std::vector<uint64_t> destructors = byPriority(program, module.destructors);
    if (exit.runsDestructors)
      for (const uint64_t destructor : llvm::reverse(destructors))
        processor.call(destructor, {});
  } catch (const Exit &early) {
    exit = early;
  }
  return exit.status;
}

/// Library functions count only as calls: their stubs are no part of the program.
void printStatistics(const Program &program, const Processor &processor, llvm::raw_ostream &out) {
  const std::span<const uint64_t> counts = processor.counts();
  constexpr unsigned costPerCycle = 10;
  uint64_t instructions = 0, cycles = 0, loads = 0, stores = 0, libraryCalls = 0;
  std::map<std::string_view, uint64_t> byForm, byFunction;
  for (const auto &[routine, extra] : processor.extraCycles())
    byFunction[routine->name] += extra;
  for (size_t position = 0; position < counts.size(); ++position) {
    const LoadedInstruction &instruction = program.code[position];
    const uint64_t count = counts[position];
    if (instruction.kind == LoadedInstruction::Kind::CallHost)
      libraryCalls += count;
    if (count == 0 || !instruction.form || instruction.routine->library)
      continue;
    const Form &form = *instruction.form;
    instructions += count;
    byFunction[instruction.routine->name] += count * std::max(1U, form.cost / costPerCycle);
    loads += form.is(Form::Loads) ? count : 0;
    stores += form.is(Form::Stores) ? count : 0;
    byForm[program.target.text(form.name)] += count;
  }
  const auto line = [&](uint64_t count, const llvm::Twine &what) {
    out << llvm::format_decimal(static_cast<int64_t>(count), 12) << ' ' << what << '\n';
  };
  for (const auto &[name, spent] : byFunction)
    cycles += spent;
  line(instructions, "instructions");
  line(cycles, "cycles");
  line(loads, "loads");
  line(stores, "stores");
  line(libraryCalls, "library calls");
  std::vector<std::pair<std::string_view, uint64_t>> forms(byForm.begin(), byForm.end());
  std::ranges::sort(forms, {}, [](const auto &form) { return std::pair(~form.second, form.first); });
  for (const auto &[name, count] : forms)
    line(count, "  " + llvm::Twine(name));
  for (const auto &[name, spent] : byFunction)
    line(spent, "cycles in " + llvm::Twine(name));
}

} // namespace

int simulate(const Target &target, const model::Semantics &semantics, const Module &module,
             FunctionSource &source, const Options &options, llvm::raw_ostream &output,
             llvm::raw_ostream &errors) {
  Program program{target, semantics, module, Memory(pointerOf(target, module))};
  compileRoutines(program, source, options.pipeline);
  link(program);
  findLiveStates(program);
  Processor processor(program, options, output, errors);
  const int status = runProgram(program, processor, options);
  output.flush();
  if (options.printsStatistics)
    printStatistics(program, processor, errors);
  return status;
}

} // namespace pleat::simulation
