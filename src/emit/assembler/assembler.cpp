// The part of Assembler that handles labels, instructions and the sizes of branches.
#include "emit/assembler/assembler.h"

#include "ir/error.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace pleat {
namespace {

using llvm::StringRef;
using Destination = Assembled::Destination;

/// The limit, for one function or for the module, on the bytes that directives make plus the text that macros
/// expand to.
constexpr uint64_t maxBytes = uint64_t{1} << 28;
/// Branches that have not settled by then all become long.
constexpr unsigned maxSweeps = 16;
constexpr uint64_t maxStatementBytes = 16;

} // namespace

void Assembler::fail(const llvm::Twine &fault) { throw CompileError(fault.str()); }

InstructionParser &Assembler::parser() { return parser_ ? *parser_ : parser_.emplace(target_); }

void Assembler::start(std::string labelPrefix, Destination first) {
  result_ = {.destinations = {std::move(first)}};
  labelPrefix_ = std::move(labelPrefix);
  nopBytes_ = encoder_.nopBytes();
  own_ = {};
  branches_.clear();
  labels_.clear();
  instances_.clear();
  sections_ = {};
  pushedSections_.clear();
  spent_ = expansions_ = 0;
  isInOtherDialect_ = isInProcedure_ = false;
  options_ = {{true, isPositionIndependent_}};
  frameOffsets_ = {0};
  if (parser_)
    parser_->forget();
}

void Assembler::assemble(std::string_view text) {
  startPiece();
  run(splitStatements(text, target_.text(target_.machine().commentPrefix)), 0);
  if (isSlotForbidden_)
    addInstruction({.form = &target_.form(target_.machine().nop)});
}

Assembled Assembler::assembleModule(std::string_view text, StringRef origin) try {
  start(".L0m", {.section = {".text"}});
  assemble(text);
  module_ = std::move(own_);
  return finish();
} catch (const CompileError &error) {
  fail(origin + ": " + error.what());
}

void Assembler::startFunction(SymbolId function, const SectionGroup &group) {
  start(".L" + std::to_string(function.index()) + "a", {Destination::Kind::InLine, {.group = group}});
}

Range Assembler::addStatement(std::string_view text, int64_t frameOffset) try {
  const auto first = static_cast<uint32_t>(result_.pieces.size());
  frameOffsets_.back() = frameOffset;
  assemble(text);
  if (!result_.isInLine(result_.pieces.back()))
    fail("it ends in another section than its function's");
  return {first, static_cast<uint32_t>(result_.pieces.size()) - first};
} catch (const CompileError &error) {
  fail(llvm::Twine("inline assembly: ") + error.what());
}

uint64_t Assembler::measureStatement(std::string_view text) {
  Definitions earlier = std::move(own_);
  start(".L", {Destination::Kind::InLine});
  own_ = std::move(earlier);
  guessedStatements_ = 0;
  try {
    assemble(text);
  } catch (const CompileError &) {
    *guessedStatements_ += splitStatements(text, target_.text(target_.machine().commentPrefix)).size();
  }
  uint64_t size = *guessedStatements_ * maxStatementBytes;
  for (const Assembled::Piece &piece : result_.pieces)
    if (result_.isInLine(piece))
      size += piece.bytes.size() + (uint64_t{1} << piece.alignmentLog2) - 1;
  return std::min(size, maxBytes / 2);
}

void Assembler::measureModule(std::string_view text) {
  measureStatement(text);
  module_ = std::exchange(own_, {});
}

Assembled::Piece &Assembler::startPiece() {
  branches_.emplace_back();
  return result_.pieces.emplace_back(Assembled::Piece{sections_.current});
}

Assembled::Position Assembler::here() const {
  return {static_cast<uint32_t>(result_.pieces.size() - 1),
          static_cast<uint32_t>(result_.pieces.back().bytes.size()),
          static_cast<uint32_t>(branches_.back().size())};
}

void Assembler::spend(uint64_t amount) {
  if (amount > maxBytes || (spent_ += amount) > maxBytes)
    fail("it expands to more than the limit of 256 MiB");
}

//===--- Names ---===//

void Assembler::defineLabel(const std::string &name) {
  if (!labels_.try_emplace(name, here()).second)
    fail("'" + name + "' is defined twice");
  result_.labels.push_back({name, here()});
}

std::string Assembler::numberedLabel(StringRef digits, unsigned instance) const {
  return (labelPrefix_ + digits + "_" + llvm::Twine(instance)).str();
}

void Assembler::defineLabels(Cursor &cursor) {
  for (Cursor ahead = cursor; const std::optional<std::string> name = ahead.name(); cursor = ahead) {
    if (!ahead.take(":"))
      return;
    defineLabel(std::ranges::all_of(*name, llvm::isDigit) ? numberedLabel(*name, ++instances_[*name])
                                                          : *name);
  }
}

const Sum *Assembler::constantNamed(StringRef name) const {
  for (const Definitions *definitions : {&own_, &module_})
    if (const auto found = definitions->constants.find(name); found != definitions->constants.end())
      return &found->second;
  return nullptr;
}

Sum Assembler::valueOf(StringRef name) {
  if (name == ".") {
    defineLabel(numberedLabel("", result_.labels.size()));
    return {0, result_.labels.back().name};
  }
  if (const StringRef digits = name.take_while(llvm::isDigit);
      !digits.empty() && digits.size() + 1 == name.size())
    return {0, numberedLabel(digits, instances_.lookup(digits) + (name.back() == 'f' ? 1 : 0))};
  const Sum *constant = constantNamed(name);
  // A name with a binding or a type of its own, such as a weak one, must not be replaced by its value.
  const bool isSymbol = own_.symbols.contains(name) || module_.symbols.contains(name);
  return constant && (!isSymbol || constant->plus.empty() || !constant->minus.empty()) ? *constant
                                                                                       : Sum{0, name.str()};
}

std::optional<int64_t> Assembler::distance(StringRef to, StringRef from) const {
  const auto end = labels_.find(to), start = labels_.find(from);
  if (end == labels_.end() || start == labels_.end() || end->second.piece != start->second.piece ||
      end->second.branchesBefore != start->second.branchesBefore)
    return {};
  return int64_t{end->second.offset} - start->second.offset;
}

Sum Assembler::readSum(Cursor &cursor) {
  std::optional<Sum> sum = cursor.expression(*this);
  if (!sum)
    fail("an expression is missing, or cannot be computed");
  return std::move(*sum);
}

int64_t Assembler::readNumber(Cursor &cursor) {
  const Sum sum = readSum(cursor);
  if (!sum.isNumber())
    fail("the expression must be a number that is known by now");
  return sum.number;
}

std::string Assembler::readName(Cursor &cursor) {
  std::optional<std::string> name = cursor.name();
  if (!name)
    fail("a name is missing");
  return std::move(*name);
}

void Assembler::expectComma(Cursor &cursor) {
  if (!cursor.take(","))
    fail("a comma is missing");
}

//===--- Instructions ---===//

void Assembler::runInstruction(StringRef text, unsigned depth) {
  if (guessedStatements_) {
    ++*guessedStatements_;
    return;
  }
  std::vector<ParsedInstruction> sequence;
  try {
    sequence = parser().parse(text, isInOtherDialect_, *this);
  } catch (const CompileError &) {
    if (!runDescribedMacro(text, depth))
      throw;
  }
  for (const ParsedInstruction &parsed : sequence)
    addInstruction(parsed);
}

bool Assembler::runDirective(StringRef directive, Cursor &cursor) {
  const Position start = here();
  if (!runDataDirective(directive, cursor))
    return runOptionDirective(directive, cursor) || runSymbolDirective(directive, cursor) ||
           runSectionDirective(directive, cursor) || runFrameDirective(directive, cursor);
  if (here().piece == start.piece && directive != ".inst" && directive != ".nops" &&
      !target_.machine().dataSymbol.empty())
    result_.data.emplace_back(start, here());
  return true;
}

void Assembler::runOrGuess(Cursor &cursor, unsigned depth) {
  if (!guessedStatements_)
    return runStatement(cursor, depth);
  try {
    runStatement(cursor, depth);
  } catch (const CompileError &) {
    ++*guessedStatements_;
  }
}

void Assembler::runStatement(Cursor &cursor, unsigned depth) {
  Cursor operands = cursor;
  const StringRef first = operands.word();
  const auto isRegister = [&](Cursor word) { return parser().readRegister(word) && word.atEnd(); };
  if (!first.empty() && operands.take("=") && !isRegister(Cursor(first))) {
    assign(first.str(), operands);
  } else if (!first.starts_with(".") || first == ".insn") {
    return runInstruction(cursor.rest, depth);
  } else if (!runDirective(first.lower(), operands)) {
    if (!runDescribedMacro(cursor.rest, depth))
      fail("the directive is not supported");
    return;
  }
  if (!operands.atEnd())
    fail("'" + operands.rest + "' is unexpected");
}

/// A form with another mnemonic is not what the text asks for. It may overwrite a scratch register, for one.
const Form *Assembler::longerFormOf(const Form &form) const {
  const auto mnemonicOf = [&](const Form &each) { return llvm::getToken(target_.text(each.syntax)).first; };
  return form.longer != noForm && mnemonicOf(target_.form(form.longer)) == mnemonicOf(form)
             ? &target_.form(form.longer)
             : nullptr;
}

void Assembler::addInstruction(const ParsedInstruction &parsed) {
  const Form &form = *parsed.form;
  const auto addNop = [&] { encode({.form = &target_.form(target_.machine().nop)}, here(), bytes()); };
  if (isSlotForbidden_ &&
      (form.is(Form::Jumps | Form::Branches | Form::Calls | Form::HasDelaySlot) || form.labelSlot != noIndex))
    addNop();
  if (form.labelSlot != noIndex && longerFormOf(form))
    branches_.back().push_back({here(), parsed});
  else
    encode(parsed, here(), bytes());
  if (options_.back().fillsSlots && form.is(Form::HasDelaySlot))
    addNop();
  isSlotForbidden_ = options_.back().fillsSlots && form.is(Form::HasForbiddenSlot);
}

void Assembler::encode(const ParsedInstruction &parsed, Position position, std::vector<uint8_t> &bytes) {
  uint8_t buffer[Hooks::encodingRoom];
  SymbolFields fields;
  bytes.insert(bytes.end(), buffer, buffer + encoder_.encode(parser().view(parsed), buffer, fields));
  for (SymbolField field : std::span(fields.fields, fields.count)) {
    const auto &symbolic =
        *std::ranges::find(parsed.symbolics, field.slot, &ParsedInstruction::Symbolic::slot);
    const Reference *reference = symbolic.reference;
    if (field.slot == parsed.form->labelSlot)
      if (const ReferenceSet set = reachOf(target_, *parsed.form).references; set != 0)
        reference = &target_.references[std::countr_zero(set)];
    result_.fields.push_back({position, symbolic.value, field, parsed.form, reference});
  }
}

/// Gives the piece's branches their sizes, and puts them among its bytes.
void Assembler::relax(uint32_t piece) {
  std::vector<Branch> &branches = branches_[piece];
  const auto offsetOf = [&](const Position &position) {
    return position.offset + (position.branchesBefore == 0 ? 0 : branches[position.branchesBefore - 1].end);
  };
  for (unsigned sweep = 0, grown = 1; grown != 0; ++sweep) {
    uint32_t sum = 0;
    for (Branch &branch : branches) {
      uint8_t buffer[Hooks::encodingRoom];
      SymbolFields fields;
      branch.end = sum += encoder_.encode(parser().view(branch.instruction), buffer, fields);
    }
    grown = 0;
    for (Branch &branch : branches) {
      const Form *&form = branch.instruction.form;
      const Sum &to = branch.instruction.symbolics.back().value;
      const ImmediateKind &reach = reachOf(target_, *form);
      if (const auto label = labels_.find(to.plus); label != labels_.end() && label->second.piece == piece &&
                                                    sweep < maxSweeps && to.decoration.empty())
        if (const int64_t length =
                to.number + offsetOf(label->second) - offsetOf(branch.position) - reach.origin;
            length >= reach.min && length <= reach.max)
          continue;
      if (const Form *longer = longerFormOf(*form)) {
        form = longer;
        ++grown;
      }
    }
  }
  const std::vector<uint8_t> fixed = std::exchange(result_.pieces[piece].bytes, {});
  std::vector<uint8_t> &joined = result_.pieces[piece].bytes;
  uint32_t copied = 0;
  for (const Branch &branch : branches) {
    joined.insert(joined.end(), fixed.begin() + copied, fixed.begin() + branch.position.offset);
    copied = branch.position.offset;
    encode(branch.instruction, branch.position, joined);
  }
  joined.insert(joined.end(), fixed.begin() + copied, fixed.end());
}

Assembled Assembler::finish() {
  if (isInProcedure_)
    fail("a .cfi_startproc has no .cfi_endproc");
  for (uint32_t piece = 0; piece < branches_.size(); ++piece)
    if (!branches_[piece].empty())
      relax(piece);
  const auto settle = [&](Position &position) {
    if (const uint32_t count = std::exchange(position.branchesBefore, 0); count != 0)
      position.offset += branches_[position.piece][count - 1].end;
  };
  for (Assembled::Field &field : result_.fields)
    settle(field.position);
  for (Assembled::Label &label : result_.labels)
    settle(label.position);
  for (auto &[start, end] : result_.data) {
    settle(start);
    settle(end);
  }
  for (Assembled::Unwind &unwind : result_.unwinds)
    settle(unwind.position);
  for (Assembled::Procedure &procedure : result_.procedures) {
    settle(procedure.start);
    settle(procedure.end);
    for (Assembled::Unwind &unwind : procedure.unwinds)
      settle(unwind.position);
  }
  return std::move(result_);
}

} // namespace pleat
