#include "pipeline/pipeline.h"

#include "bank/budget.h"
#include "check/check.h"
#include "emit/emit.h"
#include "ir/error.h"
#include "ir/threads.h"
#include "pipeline/pass_plan.h"
#include "settings/features.h"
#include "target/verify.h"
#include "text/print.h"

#include <llvm/Support/Format.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <map>

namespace pleat {
namespace {

using Clock = std::chrono::steady_clock;

/// The stages that are timed and named: import, then the passes, then emission.
std::string_view stageName(size_t stage) {
  if (stage == 0)
    return "import";
  return stage <= pipelinePasses().size() ? pipelinePasses()[stage - 1].name : "emit";
}
size_t emitStage() { return pipelinePasses().size() + 1; }

/// What compiling one function gives.
struct Outcome {
  FunctionCode code;
  std::string text; ///< What was printed on the way.
  std::vector<Notice> notices;
  std::optional<std::string> error;
  SymbolId symbol; ///< With `bankFrame`, only if the target has a bank.
  BankBudget::Frame bankFrame;
  uint64_t frameBytes = 0, frameLimit = 0;
};

/// One thread's passes.
class Worker {
public:
  Worker(const Target &target, const Module &module, const PipelineOptions &options, const PassPlan &plan,
         const Printer *printer)
      : times(emitStage() + 1), context_{target, module, options.code}, options_(options), plan_(plan),
        printer_(printer), emitter_(createEmitter(target, module, options.code)) {
    passes_.resize(pipelinePasses().size());
    if (options.code.verifiesEach && options.runPass.empty())
      checker_.emplace(target, options.code);
  }

  BackEnd backEnd() {
    return {&context_, [this] {
              for (size_t pass = 0; context_.function.phase != Phase::Selected; ++pass)
                if (options_.code.optimizes() || !pipelinePasses()[pass].isOptional)
                  passAt(pass).run();
            }};
  }

  Outcome compile(const FunctionSource::Reader &read, size_t index) {
    Outcome outcome;
    Function &function = context_.function;
    function.symbol = {};
    try {
      runStage(0, outcome, [&] { read(index, function); });
      runPasses(outcome);
      if (context_.target.machine().bank.addressSpace != 0 && function.phase == Phase::LaidOut) {
        outcome.symbol = function.symbol;
        outcome.bankFrame = BankBudget::Frame::of(context_.target, function);
      }
      outcome.frameBytes = function.frameBytes;
      outcome.frameLimit = function.attributes.frameLimit;
      if (options_.receiver)
        options_.receiver(function);
      if (options_.writesCode())
        timed(emitStage(), [&] { outcome.code = emitter_->emit(function); });
    } catch (const CompileError &error) {
      outcome.error = placeOf(function) + error.what();
    }
    outcome.notices = std::exchange(context_.notices, {});
    for (Notice &notice : outcome.notices)
      if (notice.place.line == 0)
        notice.text.insert(0, placeOf(function));
    return outcome;
  }

  std::vector<Clock::duration> times; ///< By stage.

private:
  std::string placeOf(const Function &function) const {
    return function.symbol ? "in function '" + context_.module.symbols[function.symbol.index()].name + "': "
                           : "";
  }

  Pass &passAt(size_t position) {
    if (!passes_[position])
      passes_[position] = pipelinePasses()[position].create(context_);
    return *passes_[position];
  }

  void runPasses(Outcome &outcome) {
    const Function &function = context_.function;
    std::unique_ptr<Function> selected;
    for (size_t pass = plan_.startOf(context_); pass < passes_.size(); ++pass) {
      if (checker_ && function.phase == Phase::Selected)
        selected = std::make_unique<Function>(function);
      if (plan_.includes(pass))
        runStage(pass + 1, outcome, [&] { passAt(pass).run(); });
    }
    if (selected)
      checker_->check(*selected, function);
  }

  template <class Work>
  void timed(size_t stage, Work work) {
    const Clock::time_point start = options_.timesPasses ? Clock::now() : Clock::time_point();
    work();
    if (options_.timesPasses)
      times[stage] += Clock::now() - start;
  }

  template <class Work>
  void runStage(size_t stage, Outcome &outcome, Work work) {
    timed(stage, work);
    const bool runsAlone = !options_.runPass.empty();
    if (printer_ && stageName(stage) == (runsAlone ? options_.runPass : options_.printAfter))
      outcome.text = printer_->printFunction(context_.function);
    if (!options_.code.verifiesEach && !runsAlone)
      return;
    try {
      verify(context_.function, context_.module, context_.target);
      if (stage != 0 && pipelinePasses()[stage - 1].verifyResult)
        pipelinePasses()[stage - 1].verifyResult(context_);
    } catch (const CompileError &error) {
      throw CompileError("after " + std::string(stageName(stage)) + ": " + error.what());
    }
  }

  PassContext context_;
  const PipelineOptions &options_;
  const PassPlan &plan_;
  const Printer *printer_;                    ///< Null if nothing is printed.
  std::vector<std::unique_ptr<Pass>> passes_; ///< Null until one first runs.
  std::unique_ptr<Emitter> emitter_;
  std::optional<FinalCodeChecker> checker_;
};

/// What the options say, for a module that has no function to say it.
FeatureSet featuresWithoutFunctions(const Target &target, const Module &module, const FunctionSource &source,
                                    const PipelineOptions &options) {
  if (target.featureTraces.empty() || source.functionCount() != 0)
    return 0;
  const LoweringOptions &lowering = options.code.lowering;
  return featuresFor(target, {.processor = lowering.processor,
                              .list = lowering.defaultFeatures + "," + lowering.features,
                              .abi = module.abi});
}

/// Hands out the functions, and passes their outcomes on in order.
class Job {
public:
  Job(const Target &target, const Module &module, FunctionSource &source, const PipelineOptions &options,
      llvm::raw_ostream &output)
      : target_(target), module_(module), source_(source), options_(options), output_(output), plan_(options),
        writer_(createWriter(target, module, options.code,
                             featuresWithoutFunctions(target, module, source, options))),
        times_(emitStage() + 1) {
    if (!options.runPass.empty() || !options.printAfter.empty())
      textStream() << printer_.emplace(target, module).printModule(plan_.lastPassOfText());
  }

  void work() {
    Worker worker(target_, module_, options_, plan_, printer_ ? &*printer_ : nullptr);
    const FunctionSource::Reader read = source_.createReader(worker.backEnd());
    const size_t count = source_.functionCount();
    for (size_t index = nextToRead_++; index < count; index = nextToRead_++) {
      Outcome outcome = worker.compile(read, index);
      for (Notice &notice : outcome.notices)
        notice.definition = source_.definitionOf(index);
      if (outcome.error)
        nextToRead_ = count;
      deliver(index, std::move(outcome));
    }
    const std::scoped_lock lock(writeMutex_);
    for (size_t stage = 0; stage < times_.size(); ++stage)
      times_[stage] += worker.times[stage];
  }

  void finish() {
    if (error_)
      throw CompileError(*error_);
    bankBudget_.check();
    if (module_.debugInfo)
      source_.release();
    const Clock::time_point start = Clock::now();
    if (options_.writesCode())
      writer_->finish(output_, options_.splitOutput);
    writing_ += Clock::now() - start;
    if (!options_.timesPasses)
      return;
    const FunctionSource::Report reading = source_.report();
    Clock::duration total = reading.optimizing + writing_;
    auto report = [](std::string_view name, Clock::duration time) {
      llvm::errs() << llvm::format("%10.2f ms  ", std::chrono::duration<double, std::milli>(time).count())
                   << name << '\n';
    };
    if (reading.optimizing != Clock::duration())
      report("optimize the module", reading.optimizing);
    for (size_t stage = 0; stage < times_.size(); ++stage) {
      report(stageName(stage), times_[stage]);
      total += times_[stage];
    }
    report("write", writing_);
    report("total", total);
    llvm::errs() << reading.decodedCount << " of " << reading.readCount
                 << " functions were decoded straight from bitcode\n";
  }

private:
  llvm::raw_ostream &textStream() const { return options_.runPass.empty() ? llvm::errs() : output_; }

  void deliver(size_t index, Outcome outcome) {
    const std::scoped_lock lock(writeMutex_);
    early_.emplace(index, std::move(outcome));
    while (!error_ && !early_.empty() && early_.begin()->first == nextToWrite_) {
      write(early_.begin()->second);
      early_.erase(early_.begin());
      ++nextToWrite_;
    }
  }

  void write(const Outcome &outcome) {
    textStream() << outcome.text;
    if (options_.notify)
      std::ranges::for_each(outcome.notices, options_.notify);
    error_ = outcome.error;
    if (outcome.symbol)
      bankBudget_.add(outcome.symbol, outcome.bankFrame);
    if (error_ || !options_.writesCode())
      return;
    if (outcome.frameBytes > outcome.frameLimit && options_.reportLargeFrame)
      options_.reportLargeFrame(source_.definitionOf(nextToWrite_), outcome.code.symbol, outcome.frameBytes,
                                outcome.frameLimit);
    const Clock::time_point start = Clock::now();
    try {
      writer_->add(outcome.code);
    } catch (const CompileError &error) {
      error_ = error.what();
    }
    writing_ += Clock::now() - start;
  }

  const Target &target_;
  const Module &module_;
  FunctionSource &source_;
  const PipelineOptions &options_;
  llvm::raw_ostream &output_;
  const PassPlan plan_;
  std::optional<Printer> printer_;
  std::atomic<size_t> nextToRead_ = 0;

  BriefMutex<std::mutex> writeMutex_; ///< Guards all that follows.
  std::unique_ptr<Writer> writer_;
  BankBudget bankBudget_{target_, module_};
  size_t nextToWrite_ = 0;
  std::map<size_t, Outcome> early_;
  std::optional<std::string> error_;
  std::vector<Clock::duration> times_;
  Clock::duration writing_ = {};
};

} // namespace

void compile(const Target &target, const Module &module, FunctionSource &source,
             const PipelineOptions &options, llvm::raw_ostream &output) {
  Job job(target, module, source, options, output);
  {
    std::vector<std::jthread> others;
    try {
      for (size_t count = 1; count < std::min<size_t>(options.threads, source.functionCount()); ++count)
        others.push_back(startThreadElsewhere([&] { job.work(); }));
    } catch (const std::system_error &) { // NOLINT(bugprone-empty-catch): fewer threads give the same output.
    }
    job.work();
  }
  job.finish();
}

} // namespace pleat
