#include "testing/campaign.h"

#include "describe/samples.h"
#include "ir/error.h"
#include "testing/driver.h"
#include "testing/judge.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/Triple.h>

#include <functional>
#include <map>

namespace pleat::testing {

using namespace model;

namespace {

using Observation = Harness::Observation;
constexpr unsigned fewestRounds = 48, rowRounds = 24;
/// The driver is started for about so many cases at a time.
constexpr size_t batchCases = 8000;

struct Tally {
  unsigned ran = 0, simulated = 0, failed = 0;
  std::map<std::string, unsigned> skipped; ///< A count for each reason.
};

/// The expression with the result of each opaque function left unspecified.
ExpressionRef withoutOpaque(ExpressionPool &pool, ExpressionRef expression) {
  return replaceParts(
      pool, expression, [](ExpressionRef part) { return part->is(Expression::Kind::Opaque); },
      [&](ExpressionRef opaque) { return pool.leaf(Expression::Kind::Undefined, opaque->type); });
}

class Campaign {
public:
  Campaign(Description &description, const TestBed &bed, const CampaignOptions &options,
           llvm::raw_ostream &out)
      : description_(description), bed_(bed), options_(options), out_(out),
        bytes_(description.tables.serialize()), target_(bytes_),
        only_(options.only.empty() ? "." : options.only), isEmulated_(!hostIsTarget()),
        available_(findFeatures()), real_(target_, bed, available_), imagined_(target_, bed, ~FeatureSet{0}) {
    if (std::string fault; !only_.isValid(fault))
      throw CompileError("'" + options.only + "' is no regular expression: " + fault);
    if (target_.machine().elfMachine != 0 && !bed.compiler.empty() &&
        (!isEmulated_ || !bed.emulator.empty())) {
      driver_.emplace(bed, isEmulated_);
      real_.beginCode();
      if (isEmulated_)
        dropFeaturesThatTrap();
    }
    if (const auto file = llvm::MemoryBuffer::getFile(options.recording))
      for (llvm::line_iterator line(**file, true, '#'); !line.is_at_end(); ++line)
        recorded_.emplace(line->split(' ').first, line->split(' ').second.trim());
  }

  bool run(std::span<const FoldRow> rows) {
    for (unsigned form = 0; form < description_.formCount(); ++form)
      if (only_.match(nameOf(form)))
        testForm(form);
    for (const FoldRow &row : rows)
      if (only_.match(nameOf(row.registerForm)) || only_.match(nameOf(row.memoryForm)))
        testRow(row);
    flush();
    report("instruction forms", forms_);
    report("fold entries", rows_);
    if (opaque_ != 0)
      out_ << opaque_ << " of the forms have an opaque result, so all but its value was checked\n";
    const bool passes = forms_.failed + rows_.failed == 0;
    if (options_.records && passes)
      writeRecording();
    return passes;
  }

private:
  std::string nameOf(unsigned form) const { return std::string(target_.text(target_.forms[form].name)); }

  bool hostIsTarget() const {
    const std::string host = llvm::Triple(llvm::sys::getProcessTriple()).getArchName().str();
    return llvm::any_of(target_.machine().architectures.of(target_.texts),
                        [&](Text name) { return target_.text(name) == host; });
  }

  /// The features that the tests can use. An emulator is taken to have all, until it is tried. A feature that
  /// stands for the absence of others needs nothing from the processor.
  FeatureSet findFeatures() const {
    const llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
    FeatureSet features = 0;
    for (auto [index, feature] : llvm::enumerate(target_.features)) {
      const auto known = host.find(target_.text(feature.name));
      const bool isPresent = isEmulated_ || known == host.end() || known->second;
      if (feature.unless != 0 || (isPresent && (!options_.simulates || (bed_.common >> index & 1) != 0)))
        features |= FeatureSet{1} << index;
    }
    return features;
  }

  /// An emulator does not say what it lacks. So it is taken to lack a feature that is not common if every
  /// form that needs the feature traps on its first samples.
  void dropFeaturesThatTrap() {
    constexpr unsigned rounds = 4;
    const CaseMaker maker(description_, target_, real_, bed_);
    FeatureSet tried = 0, working = 0;
    for (unsigned form = 0; form < description_.formCount(); ++form) {
      const FeatureSet features = target_.forms[form].features;
      if (!isUncommon(form) || !canRun(features) || reasonToSkip(form))
        continue;
      tried |= features & ~bed_.common & ~withAbsences(target_.features, 0);
      std::vector<Case> cases;
      for (unsigned round = 0; round < rounds; ++round)
        cases.push_back(maker.forForm(form, round));
      enqueue(std::move(cases),
              [&working, features](std::span<const Case>, std::span<const Observation> observed) {
                working |= std::ranges::all_of(observed, &Observation::traps) ? 0 : features;
              });
    }
    flush();
    available_ &= working | ~tried;
    for (auto [index, feature] : llvm::enumerate(target_.features))
      if (((tried & ~working) >> index & 1) != 0)
        out_ << bed_.emulator[0] << " lacks " << target_.text(feature.name)
             << ": all its instructions trap\n";
  }

  bool canRun(FeatureSet features) const { return driver_ && (features & ~available_) == 0; }

  bool isUncommon(unsigned form) const {
    return (target_.forms[form].features & ~withAbsences(target_.features, 0) & ~bed_.common) != 0;
  }

  const char *reasonToSkip(unsigned form) const {
    const FormSemantics &meaning = description_.semantics.forms[form];
    for (const OperandSemantics &operand : meaning.operands)
      if (operand.kind == Operand::Kind::Immediate && target_.immediates[operand.detail].bits == 0 &&
          target_.immediates[operand.detail].references != 0)
        return "it takes only a symbol";
    for (const Slot &slot : target_.forms[form].slots.of(target_.slots))
      if (slot.role != Slot::Role::Other && target_.forms[form].isShort &&
          !target_.takes(slot, target_.machine().stackPointer) &&
          std::ranges::none_of(
              target_.registerClasses[slot.registerClass].allocationOrder.of(target_.registerLists),
              [&](Register reg) { return target_.takes(slot, reg); }))
        return "an operand takes only a reserved register";
    for (const OperandSemantics &operand : meaning.operands) {
      // The harness takes two general registers, and an address two more.
      const unsigned taken = operand.registerClass == target_.registerClassOf(description_.pointer()) ? 4 : 0;
      if (operand.isRegister() && operand.fixed == Register::None &&
          taken + std::ranges::count(meaning.operands, operand.registerClass,
                                     &OperandSemantics::registerClass) >
              target_.registerClasses[operand.registerClass].allocationOrder.count)
        return "there are too few registers to give each operand its own";
    }
    for (const ReturnSigning &signing : target_.returnSignings)
      if (isOneOf(Target::formOp(form), {signing.sign, signing.authenticate}))
        return "it signs or checks the return address, with a secret key";
    for (const Statement &statement : meaning.statements)
      if (statement.kind == Statement::Kind::Effect && !statement.value->operands.empty())
        return "what it does with its operands is opaque";
    return nullptr;
  }

  void finish(Tally &tally, bool isReal, const std::string &name, const std::string &fault) {
    ++(isReal ? tally.ran : tally.simulated);
    if (fault.empty())
      return;
    ++tally.failed;
    out_ << "FAIL " << name << ": " << fault << '\n';
  }

  //===--- Forms ---===//

  /// The form's semantics without opaque functions. They still load those functions' operands, which may
  /// trap.
  FormSemantics observableMeaning(unsigned form) {
    FormSemantics meaning = description_.semantics.forms[form];
    bool isOpaque = false;
    for (const Statement &statement : description_.semantics.forms[form].statements) {
      const ExpressionRef value = withoutOpaque(description_.semantics.pool, statement.value);
      if (statement.kind == Statement::Kind::Effect || value == statement.value)
        continue;
      isOpaque = true;
      llvm::find(meaning.statements, statement)->value = value;
      const ExpressionRef guard =
          statement.guard && statement.guard->type.isVector() ? nullptr : statement.guard;
      meaning.statements.push_back({Statement::Kind::Effect, 0, statement.value, nullptr, guard});
    }
    opaque_ += isOpaque ? 1 : 0;
    return meaning;
  }

  std::vector<Case> casesFor(unsigned form, const Harness &harness) const {
    const CaseMaker maker(description_, target_, harness, bed_);
    std::vector<Case> cases;
    for (unsigned round = 0; round < std::max(fewestRounds, roundsFor(description_.semantics.forms[form]));
         ++round)
      cases.push_back(maker.forForm(form, round));
    return cases;
  }

  /// A digest of the cases' inputs, followed by one of their results.
  std::string digestsOf(std::span<const Case> cases, const FormSemantics &meaning,
                        const Harness &harness) const {
    const Judge judge(description_, harness, bed_);
    uint64_t inputs = 0, results = 0;
    for (const Case &tested : cases) {
      inputs = 3 * inputs + judge.digestOfInputs(tested);
      results =
          3 * results + judge.digestOfResult(tested, predict(description_, meaning, harness, bed_, tested));
    }
    return llvm::utohexstr(inputs & 0xffff, true, 4) + ' ' + llvm::utohexstr(results & 0xffffffff, true, 8);
  }

  void simulateForm(unsigned form) {
    const auto recorded = recorded_.find(nameOf(form));
    if (recorded == recorded_.end()) {
      ++forms_.skipped[driver_ ? "the processor lacks it, and nothing is recorded"
                               : "there is nothing to run it on"];
      return;
    }
    const std::string digests = digestsOf(casesFor(form, imagined_), observableMeaning(form), imagined_);
    if (llvm::StringRef(digests).split(' ').first != llvm::StringRef(recorded->second).split(' ').first)
      ++forms_.skipped["the processor lacks it, and the recording is of other inputs"];
    else
      finish(forms_, false, nameOf(form),
             digests == recorded->second ? ""
                                         : "its semantics no longer give the results that were recorded");
  }

  void testForm(unsigned form) {
    if (const char *reason = reasonToSkip(form)) {
      ++forms_.skipped[reason];
      return;
    }
    if (!canRun(target_.forms[form].features))
      return simulateForm(form);
    enqueue(casesFor(form, real_), [this, form](std::span<const Case> cases,
                                                std::span<const Observation> observed) {
      const FormSemantics meaning = observableMeaning(form);
      const Judge judge(description_, real_, bed_);
      std::string fault;
      bool isChecked = false;
      for (size_t round = 0; round < cases.size() && fault.empty(); ++round) {
        const Prediction predicted = predict(description_, meaning, real_, bed_, cases[round]);
        isChecked |= !predicted.isOpen;
        fault = judge.checkForm(cases[round], predicted, observed[round]);
      }
      if (!isChecked) {
        ++forms_.skipped["no sample gives it a defined result"];
        return;
      }
      const bool isDoubted = llvm::is_contained(bed_.misemulated, form);
      if (isDoubted && isEmulated_ && !fault.empty() && !options_.records &&
          recorded_.contains(nameOf(form))) {
        out_ << bed_.emulator[0] << " gets " << nameOf(form) << " wrong, as the test bed says it may\n";
        return simulateForm(form);
      }
      finish(forms_, true, nameOf(form), fault);
      if (options_.records && (isUncommon(form) || isDoubted))
        recorded_[nameOf(form)] = digestsOf(cases, meaning, real_);
    });
  }

  //===--- Rows ---===//

  void testRow(const FoldRow &row) {
    const bool isReal = canRun(row.features | target_.forms[row.registerForm].features |
                               target_.forms[row.memoryForm].features);
    const Harness &harness = isReal ? real_ : imagined_;
    const std::string name = nameOf(row.registerForm) + " and " + nameOf(row.memoryForm);
    if (const std::string fault = Judge(description_, harness, bed_).checkShape(row); !fault.empty())
      return finish(rows_, isReal, name, fault);
    if (const char *reason = reasonToSkip(row.registerForm)) {
      ++rows_.skipped[reason];
      return;
    }
    const CaseMaker maker(description_, target_, harness, bed_);
    std::vector<Case> pairs;
    for (unsigned round = 0;
         round < std::max(rowRounds, roundsFor(description_.semantics.forms[row.registerForm]) / 2);
         ++round) {
      auto [plain, folded] = maker.forRow(row, round);
      pairs.push_back(std::move(plain));
      pairs.push_back(std::move(folded));
    }
    const auto check = [this, &row, &harness, name, isReal](std::span<const Case> cases,
                                                            std::span<const Observation> observed) {
      const Judge judge(description_, harness, bed_);
      std::string fault;
      for (size_t first = 0; first < cases.size() && fault.empty(); first += 2)
        fault = judge.checkRow(row, first / 2, cases[first], observed[first], cases[first + 1],
                               observed[first + 1]);
      finish(rows_, isReal, name, fault);
    };
    if (isReal)
      return enqueue(std::move(pairs), check);
    std::vector<Observation> simulated;
    for (const Case &tested : pairs) {
      Prediction predicted = predict(
          description_, description_.semantics.forms[formIndex(tested.instance.form)], harness, bed_, tested);
      simulated.push_back({predicted.traps, std::move(predicted.after)});
    }
    check(pairs, simulated);
  }

  //===--- Running ---===//

  using Check = std::function<void(std::span<const Case>, std::span<const Observation>)>;

  void enqueue(std::vector<Case> cases, Check check) {
    const SnapshotView view(real_, bed_);
    checks_.emplace_back(cases.size(), std::move(check));
    for (Case &tested : cases) {
      const Harness::Stub stub = real_.addStub(tested.instance);
      tested.returnAddress = stub.returnAddress;
      view.write(tested.before, real_.stubCell, llvm::APInt(description_.pointer().bits(), stub.start));
      batch_.push_back(std::move(tested));
    }
    if (batch_.size() >= batchCases)
      flush();
  }

  void flush() {
    if (batch_.empty())
      return;
    std::vector<const Snapshot *> jobs;
    for (const Case &tested : batch_)
      jobs.push_back(&tested.before);
    const std::vector<Observation> observed = real_.observationsIn(driver_->run(real_.requestFor(jobs)));
    assert(observed.size() == batch_.size());
    size_t first = 0;
    for (const auto &[count, check] : checks_) {
      check(std::span(batch_).subspan(first, count), std::span(observed).subspan(first, count));
      first += count;
    }
    batch_.clear();
    checks_.clear();
    real_.beginCode();
  }

  void report(const char *what, const Tally &tally) const {
    unsigned skipped = 0;
    for (const unsigned count : llvm::make_second_range(tally.skipped))
      skipped += count;
    out_ << what << ": " << tally.ran << " ran "
         << (isEmulated_ && driver_ ? "under " + bed_.emulator[0] : "natively") << ", " << tally.simulated
         << " ran simulated, " << skipped << " skipped; " << tally.failed << " failed\n";
    for (const auto &[reason, count] : tally.skipped)
      out_ << "  " << count << " skipped: " << reason << '\n';
  }

  void writeRecording() const {
    llvm::Error error = llvm::writeToOutput(options_.recording, [&](llvm::raw_ostream &file) {
      file << "# Written by `pleat-target test --record`: digests of each form's inputs, and of the results "
              "that a processor gave.\n";
      for (unsigned form = 0; form < description_.formCount(); ++form)
        if (const auto found = recorded_.find(nameOf(form)); found != recorded_.end())
          file << found->first << ' ' << found->second << '\n';
      return llvm::Error::success();
    });
    if (error)
      throw CompileError("cannot write " + llvm::toString(std::move(error)));
  }

  Description &description_;
  const TestBed &bed_;
  const CampaignOptions &options_;
  llvm::raw_ostream &out_;
  const std::vector<std::byte> bytes_;
  const Target target_;
  const llvm::Regex only_;
  const bool isEmulated_;
  FeatureSet available_;
  Harness real_, imagined_; ///< The second has every register, and never runs.
  std::optional<Driver> driver_;
  std::map<std::string, std::string> recorded_;
  std::vector<Case> batch_;
  std::vector<std::pair<size_t, Check>> checks_; ///< Each check, and how many cases of the batch it takes.
  Tally forms_, rows_;
  unsigned opaque_ = 0;
};

} // namespace

bool runCampaign(Description &description, std::span<const FoldRow> rows, const TestBed &bed,
                 const CampaignOptions &options, llvm::raw_ostream &out) {
  return Campaign(description, bed, options, out).run(rows);
}

} // namespace pleat::testing
