#include "emit/assembler/inline_code.h"

#include "emit/inline_text.h"

#include <algorithm>

namespace pleat {

InlineCode::InlineCode(const Target &target, const Module &module, const CodeOptions &options)
    : target_(target), module_(module), options_(options), assembler_(target, options.isPositionIndependent),
      measurer_(target) {}

void InlineCode::start(const Function &function, FunctionCode &code) {
  // The module's assembly may define macros and constants that the function uses.
  if (!std::exchange(hasReadModule_, true) && !module_.assembly.empty())
    options_.emitsAssembly ? measurer_.measureModule(module_.assembly)
                           : void(assembler_.assembleModule(module_.assembly));
  if (options_.emitsAssembly)
    measurer_.startFunction(function.symbol, {});
  statements_.clear();
  nextStatement_ = nextUnwind_ = 0;
  assembler_.startFunction(function.symbol, module_.symbols[function.symbol.index()].group);
  int64_t frameOffset =
      target_.machine().linkRegister == Register::None ? target_.machine().pointer.bytes() : 0;
  bool hasText = false;
  for (const BlockId block : function.order)
    for (const Value value : function.code(block)) {
      const Node &node = function[value];
      if (node.op == Op::Unwind && static_cast<UnwindKind>(node.flags) <= UnwindKind::FrameOffset)
        frameOffset = node.offset();
      if (node.op != Op::Assembly)
        continue;
      std::string text = inlineTextOf(target_, module_, options_, function, value, code);
      // In assembly the text is passed on as it is, and branches across it need only a bound on its size.
      if (options_.emitsAssembly && !text.empty())
        text = ".zero " + std::to_string(measurer_.measureStatement(text));
      hasText |= !text.empty();
      statements_.push_back(text.empty() ? Range() : assembler_.addStatement(text, frameOffset));
    }
  assembled_ = std::make_shared<Assembled>(assembler_.finish());
  positions_.assign(assembled_->pieces.size(), {});
  if (hasText)
    code.assembled = assembled_;
}

bool InlineCode::hasPadding() const {
  return std::ranges::any_of(assembled_->pieces, [&](const Assembled::Piece &piece) {
    return piece.alignmentLog2 != 0 && assembled_->isInLine(piece);
  });
}

void InlineCode::addNext(std::vector<uint8_t> &fixed, uint32_t &size, Relaxation &relaxation,
                         FunctionCode &code) {
  const Range pieces = statements_[nextStatement_++];
  for (uint32_t index = pieces.first; index < pieces.end(); ++index) {
    const Assembled::Piece &piece = assembled_->pieces[index];
    if (!assembled_->isInLine(piece))
      continue;
    if (piece.alignmentLog2 != 0)
      relaxation.addPadding(piece.alignmentLog2, size,
                            static_cast<int32_t>(std::min<uint64_t>(piece.maxPadding, INT32_MAX)),
                            piece.fill);
    code.alignmentLog2 = std::max(code.alignmentLog2, piece.alignmentLog2);
    positions_[index] = relaxation.positionAt(size);
    fixed.resize(std::max<size_t>(fixed.size(), size + piece.bytes.size() + Hooks::encodingRoom));
    std::ranges::copy(piece.bytes, fixed.begin() + size);
    size += piece.bytes.size();
  }
}

void InlineCode::place(const Relaxation &relaxation) {
  for (size_t index = 0; index < positions_.size(); ++index)
    assembled_->pieces[index].offset = relaxation.offsetOf(positions_[index]);
}

void InlineCode::addUnwinds(UnwindProgram &program, uint32_t offset) {
  for (; nextUnwind_ < assembled_->unwinds.size(); ++nextUnwind_) {
    const auto &[position, bytes] = assembled_->unwinds[nextUnwind_];
    const uint32_t own = assembled_->pieces[position.piece].offset + position.offset;
    if (own > offset)
      return;
    program.add(bytes, own);
  }
}

} // namespace pleat
