#include "emit/object_emitter.h"

#include "emit/exception_table.h"
#include "emit/unwind.h"

#include <algorithm>

namespace pleat {

/// The linker deletes bytes in steps of the size that divides all the function's instructions.
unsigned ObjectEmitter::shrinkUnitOf(const Function &function) {
  const FeatureSet features = function.attributes.features;
  if (!lastShrinkUnit_ || lastShrinkUnit_->first != features) {
    uint32_t sizes = Hooks::encodingRoom;
    for (const Form &form : target_.forms)
      if ((form.features & ~features) == 0)
        sizes |= form.isEncodedByHook ? 1 : form.encoding.count;
    lastShrinkUnit_ = {features, 1U << std::countr_zero(sizes)};
  }
  return lastShrinkUnit_->second;
}

uint8_t ObjectEmitter::alignmentLog2Of(const Function &function) {
  uint8_t log2 = target_.machine().functionAlignmentLog2;
  if (function.attributes.optimizesForSize && encoder_.paddingUnit() != 0)
    log2 = std::min<uint8_t>(log2, std::countr_zero(encoder_.paddingUnit()));
  if (!target_.linkerRelaxations.empty())
    log2 = std::max<uint8_t>(log2, std::countr_zero(shrinkUnitOf(function)));
  log2 = std::max<uint8_t>(log2, std::countr_zero(module_.symbols[function.symbol.index()].alignment));
  for (const BlockId block : function.order)
    log2 = std::max(log2, function[block].alignmentLog2);
  return log2;
}

void ObjectEmitter::addMark(uint32_t offset, uint32_t type, int64_t addend) {
  relocations_.push_back({.offset = offset, .type = type, .needsSymbol = true, .addend = addend});
  gapsBeforeRelocations_.push_back(relaxation_.positionAt(size_).gapsBefore);
  hasMarks_ = true;
}

void ObjectEmitter::addRelocation(const Instruction &instruction, const SymbolField &field,
                                  FunctionCode &code) {
  const Node &node = instruction.function[instruction.slots[field.slot]];
  assert(node.op == Op::Reference);
  const Reference &reference = target_.references[node.flags];
  const int64_t displacement =
      field.slot == instruction.form.addressSlot + anchorSlot ? instruction.displacement() : 0;
  addRelocations(instruction, field, reference,
                 reference.namesOwnPlace ? Referent{code.symbol, size_, true}
                                         : Referent{locals_.use(node.symbol(), instruction.function, code),
                                                    node.offset() + displacement},
                 reference.isRelaxable);
}

void ObjectEmitter::addRelocations(const Instruction &instruction, const SymbolField &field,
                                   const Reference &reference, const Referent &referent, bool isRelaxable) {
  const uint32_t type =
      field.relocation != 0 ? field.relocation : relocationIn(target_, instruction.form, reference);
  const bool isLabel = field.slot == instruction.form.labelSlot;
  // An encoder hook may turn an absolute reference into one that is relative to the program counter.
  const bool isPlainDistance =
      field.bytes != 0 && type == target_.machine().relativeRelocations[std::countr_zero(field.bytes)];
  const int64_t addend =
      referent.offset + (reference.isRelative || isPlainDistance ? field.offset - field.origin : 0);
  const bool isDistance = isPlainDistance || (reference.isRelative && field.bytes != 0 && isLabel);

  const auto add = [&](uint32_t further, uint32_t itsType) {
    relocations_.push_back(
        {.offset = size_ + field.offset + further,
         .type = itsType,
         .symbol = referent.symbol,
         .distanceBytes = isDistance ? field.bytes : uint8_t{0},
         .needsSymbol = referent.isOwnCode ? reference.namesHighPart : !isLabel && !reference.takesOffset,
         .addend = referent.isOwnCode ? referent.offset : addend + (reference.isRelative ? further : 0),
         .isOwnCode = referent.isOwnCode});
    gapsBeforeRelocations_.push_back(relaxation_.positionAt(size_).gapsBefore);
    if (linker_ && isRelaxable)
      addMark(relocations_.back().offset, linker_->mark);
  };
  if (type != 0)
    add(0, type);
  const auto later = reference.laterRelocations.of(target_.numbers);
  for (size_t index = 0; index < later.size(); index += 2)
    add(later[index], later[index + 1]);
}

/// Where the next instruction goes.
inline uint8_t *ObjectEmitter::room() {
  if (size_ + Hooks::encodingRoom > fixed_.size())
    fixed_.resize(2 * fixed_.size());
  return &fixed_[size_];
}

void ObjectEmitter::encodeHalves(const SplitReferences::Halves &halves, FunctionCode &code) {
  const auto encode = [&](const Instruction &instruction, const Reference &part, const Referent &referent) {
    SymbolFields fields;
    const unsigned size = encoder_.encode(instruction, room(), fields);
    for (const SymbolField &field : std::span(fields.fields, fields.count))
      if (isSplitReference(target_, instruction.function[instruction.slots[field.slot]]))
        addRelocations(instruction, field, part, referent, halves.highPart.isRelaxable);
      else
        addRelocation(instruction, field, code);
    size_ += size;
  };
  const Referent symbol{locals_.use(halves.symbol, halves.low.function, code), halves.offset};
  const uint32_t highPart = halves.high ? size_ : sharedHighPart_;
  if (halves.isShared)
    sharedHighPart_ = highPart;
  if (halves.high)
    encode(*halves.high, halves.highPart, symbol);
  encode(halves.low, halves.lowPart,
         halves.lowPart.namesHighPart ? Referent{code.symbol, highPart, true} : symbol);
}

/// Turns the description's marks into offsets.
void ObjectEmitter::placeDescription(FunctionCode &code) {
  code.description->forEachMark([&](CodeMark &mark) {
    const uint32_t position = positionOf(mark);
    mark = position == positions_.size()
               ? code.bytes.size()
               : relaxation_.offsetOf(positions_[position]) - bytesBeforePosition(mark);
  });
}

/// After code that may shrink, the padding is as long as it could need to be, and the linker trims it.
void ObjectEmitter::alignBlock(uint8_t alignmentLog2, const FunctionCode &code) {
  const uint32_t alignment = 1U << alignmentLog2;
  if (!hasMarks_ || alignment <= code.shrinkUnit)
    return relaxation_.addPadding(alignmentLog2, size_);
  const uint32_t size = alignment - code.shrinkUnit;
  addMark(size_, linker_->padding, size);
  fixed_.resize(std::max<size_t>(fixed_.size(), size_ + size));
  encoder_.fillWithNops({&fixed_[size_], size});
  size_ += size;
}

/// Finds the places that may shrink, and has the linker correct the branches across them.
void ObjectEmitter::relocateBranches(FunctionCode &code) {
  for (const CodeRelocation &relocation : code.relocations)
    if (!relocation.symbol)
      code.shrinkPoints.add(relocation.offset);
  relocations_.clear();
  uint32_t before = 0;
  for (const Gap &gap : relaxation_.gaps()) {
    const uint32_t start = gap.offset + std::exchange(before, gap.end) + gap.skipSize;
    if (gap.branch && code.shrinkPoints.lieBetween(start, relaxation_.offsetOf(gap.to)))
      relocations_.push_back({.offset = start,
                              .type = gap.relocation,
                              .symbol = code.symbol,
                              .needsSymbol = true,
                              .addend = relaxation_.offsetOf(gap.to),
                              .isOwnCode = true});
  }
  std::vector<CodeRelocation> all(code.relocations.size() + relocations_.size());
  std::ranges::merge(code.relocations, relocations_, all.begin(), {}, &CodeRelocation::offset,
                     &CodeRelocation::offset);
  code.relocations = std::move(all);
}

void ObjectEmitter::encodeBlock(const Function &function, BlockId block, FunctionCode &code) {
  if (function[block].alignmentLog2 != 0 && encoder_.canPad())
    alignBlock(function[block].alignmentLog2, code);
  relaxation_.addBlock(block, size_);

  splits_.startBlock();
  const std::span<const Value> values = function.code(block);
  for (const Value &value : values) {
    const Node &node = function[value];
    if (hasPosition(node))
      notePosition();
    if (isGeneric(node.op)) {
      assert(node.op == Op::Unwind || node.op == Op::Assembly);
      if (node.op == Op::Assembly)
        inline_.addNext(fixed_, size_, relaxation_, code);
      else
        unwinds_.push_back({relaxation_.positionAt(size_), value});
      continue;
    }
    const Form *form = &target_.form(node.op);
    if (form->labelSlot != noIndex) {
      if (function.operand(value, form->labelSlot).isLiteral()) {
        relaxation_.addBranch(value, size_);
        continue;
      }
      form = &longestForm(target_, *form);
    }
    if (splits_.slotIn(function, node) != noIndex) {
      encodeHalves(splits_.split(function, values.subspan(&value - values.data())), code);
    } else {
      const Shortened shortest({target_, function, node, *form}, form->labelSlot == noIndex);
      const Instruction &instruction = *shortest;
      SymbolFields fields;
      const unsigned size = encoder_.encode(instruction, room(), fields);
      for (const SymbolField &field : std::span(fields.fields, fields.count))
        addRelocation(instruction, field, code);
      size_ += size;
    }
    if (function.exceptions.personality && form->is(Form::Calls)) {
      if (addCallRange(node, code.callRanges, function))
        callRangeEnds_.emplace_back();
      callRangeEnds_.back() = relaxation_.positionAt(size_);
    }
  }
  notePosition();
}

void ObjectEmitter::addLabels(const Function &function, FunctionCode &code) {
  for (const SymbolId label : labelsWithoutCode(function))
    code.labels.push_back({locals_.use(label, function, code), 0});
  for (const BlockId block : function.order)
    if (const SymbolId label = function[block].label)
      code.labels.push_back({locals_.use(label, function, code), relaxation_.offsetOf(block)});
  for (uint32_t &jumpTarget : code.jumpTargets)
    jumpTarget = relaxation_.offsetOf(BlockId(jumpTarget));
}

FunctionCode ObjectEmitter::startCode(const Function &function) {
  return {.symbol = function.symbol,
          .placement = function.placement,
          .features = function.attributes.features,
          .alignmentLog2 = alignmentLog2Of(function),
          // A debugger finds frames and variables by the table.
          .hasUnwindTable =
              function.attributes.needsUnwindTable || function.debugInfo || options_.debug.forcesFrameSection,
          .isUnwoundAtRunTime = function.attributes.needsUnwindTable,
          .signingKey = function.attributes.signingKey};
}

FunctionCode ObjectEmitter::emit(const Function &function) {
  assert(function.phase == Phase::LaidOut);
  FunctionCode code = startCode(function);
  if (writesObject_)
    code.description = describe(function);
  relaxation_.start(function);
  locals_.start(function);
  fixed_.resize(std::max<size_t>(fixed_.size(), Hooks::encodingRoom));
  size_ = 0;
  relocations_.clear();
  gapsBeforeRelocations_.clear();
  unwinds_.clear();
  callRangeEnds_.clear();
  if (!function.assemblies.empty())
    inline_.start(function, code);
  hasMarks_ = false;
  linker_ = nullptr;
  // The padding of inline assembly is exact, so nothing before it may shrink.
  for (const LinkerRelaxation &linker : target_.linkerRelaxations)
    if ((linker.features & ~code.features) == 0 && writesObject_ &&
        !(code.assembled && inline_.hasPadding())) {
      linker_ = &linker;
      code.shrinkUnit = shrinkUnitOf(function);
    }
  describes_ = code.description != nullptr;
  positions_.clear();

  for (const BlockId block : function.order)
    encodeBlock(function, block, code);
  relaxation_.relax();
  if (code.assembled)
    inline_.place(relaxation_);
  code.bytes = relaxation_.join({fixed_.data(), size_});
  if (code.bytes.empty()) { // Its address must still differ from the next function's.
    code.bytes.resize(std::max(encoder_.nopBytes(), 1U << target_.machine().functionAlignmentLog2));
    encoder_.fillWithNops(code.bytes);
  }

  if (describes_)
    placeDescription(code);

  code.relocations = relocations_;
  for (size_t index = 0; index < relocations_.size(); ++index) {
    CodeRelocation &relocation = code.relocations[index];
    const uint32_t moved = relaxation_.offsetOf({0, gapsBeforeRelocations_[index]});
    relocation.offset += moved;
    relocation.addend += relocation.isOwnCode ? moved : 0;
  }
  if (hasMarks_)
    relocateBranches(code);
  addLabels(function, code);
  code.exceptions = function.exceptions;
  for (size_t index = 0; index < code.callRanges.size(); ++index) {
    CallRange &range = code.callRanges[index];
    range.end = relaxation_.offsetOf(callRangeEnds_[index]);
    if (range.hasPad())
      range.pad = relaxation_.offsetOf(BlockId(range.pad));
  }
  if (code.hasUnwindTable) {
    unwindProgram_.clear();
    UnwindProgram program(target_, unwindProgram_, code.shrinkPoints, code.unwindDistances);
    for (const Mark &mark : unwinds_) {
      if (code.assembled)
        inline_.addUnwinds(program, relaxation_.offsetOf(mark.position));
      program.add(function[mark.node], relaxation_.offsetOf(mark.position));
    }
    if (code.assembled)
      inline_.addUnwinds(program, code.bytes.size());
    code.unwindProgram = unwindProgram_;
  }
  return code;
}

} // namespace pleat
