#include "read/bitcode/decoder.h"

#include "read/bitcode/instruction_decoder.h"

namespace pleat::bitcode {
namespace {

/// The importer reads these from LLVM's own function.
constexpr unsigned placingMetadata[] = {llvm::LLVMContext::MD_associated,
                                        llvm::LLVMContext::MD_section_prefix,
                                        llvm::LLVMContext::MD_func_sanitize, llvm::LLVMContext::MD_exclude};

/// The weights that a !prof node lists. None if it is another kind of profile.
llvm::ArrayRef<uint32_t> weightsOf(const metadata::List &node, ItemPool &pool) {
  const auto *title = node.at<metadata::Text>(0);
  if (node.members.size() < 3 || !title || title->text != "branch_weights")
    return {};
  // After the title, a text may say where the weights come from.
  const size_t first = node.at<metadata::Text>(1) ? 2 : 1;
  const auto weights = pool.list<uint32_t>(node.members.size() - first);
  for (size_t index = 0; index < weights.size(); ++index) {
    const auto *weight = node.at<metadata::Number>(first + index);
    require(weight && !weight->isFloat);
    weights[index] = weight->words.front();
  }
  return weights;
}

} // namespace

Decoder::Decoder(const ModuleIndex &module, const Options &options)
    : module_(module), options_(options), values_(module.values), attributes_(module.attributes),
      metadata_(module.stream, values_, &module.metadata), debug_(metadata_, values_) {}

/// A record has an instruction's position, unless it is about the function, and then pairs of a kind and a
/// node.
void Decoder::readAttachments(const BlockPlace &place, Body &body, auto attach) {
  for (BlockReader reader(module_.stream, place); reader.next();) {
    Fields &fields = reader.fields;
    require(!reader.inner);
    if (reader.code != llvm::bitc::METADATA_ATTACHMENT)
      continue;
    const std::optional<uint64_t> position =
        fields.size() % 2 != 0 ? std::optional(fields.take()) : std::nullopt;
    while (!fields.empty()) {
      const uint64_t kind = fields.take(), node = fields.take();
      if (!position && kind == llvm::LLVMContext::MD_dbg && options_.readsDebugInfo)
        body.subprogram = &metadata_.get<metadata::Entity>(node);
      if (position && kind == llvm::LLVMContext::MD_DIAssignID && options_.readsDebugInfo &&
          *position < body.code.size())
        body.assignments.emplace_back(*position, &metadata_[node]);
      attach(position, kind, node);
    }
  }
}

void Decoder::readFunction(Body &body, auto readRecord, auto attach) {
  using namespace llvm::bitc;
  const BlockPlace place = module_.bodies.lookup(body.function);
  require(static_cast<bool>(place));
  values_.startFunction(body);
  metadata_.startFunction();
  const uint32_t firstConstant = values_.size();
  for (BlockReader reader(module_.stream, place); reader.next();) {
    if (!reader.inner) {
      readRecord(reader.code, reader.fields);
    } else if (reader.inner.kind == CONSTANTS_BLOCK_ID) {
      require(values_.size() == firstConstant);
      values_.readConstants(module_.stream, reader.inner, body.pool);
    } else if (reader.inner.kind == METADATA_BLOCK_ID) {
      metadata_.readLater(reader.inner, body.pool);
    } else if (reader.inner.kind == METADATA_ATTACHMENT_ID) {
      readAttachments(reader.inner, body, attach);
    }
  }
}

void Decoder::readCode(Body &body, auto readInstruction, auto attach) {
  debug_.start(body);
  size_t instructionCount = 0;
  const auto readRecord = [&](unsigned code, Fields fields) {
    if (!DebugDecoder::isDebugRecord(code))
      instructionCount = readInstruction(code, fields);
    else if (options_.readsDebugInfo)
      debug_.decode(code, fields, instructionCount);
  };
  readFunction(body, readRecord, attach);
  require(instructionCount == body.code.size());
  debug_.finish();
}

bool Decoder::decode(const llvm::Function &function, Body &body) try {
  const BlockPlace place = module_.bodies.lookup(&function);
  body.start(function);
  InstructionDecoder instructions(values_, attributes_, body, place.end - place.start);
  const auto readInstruction = [&](unsigned code, Fields fields) {
    instructions.decode(code, fields);
    return body.code.size();
  };
  readCode(body, readInstruction, [&](std::optional<uint64_t> position, uint64_t kind, uint64_t node) {
    require(!llvm::is_contained(options_.refusedMetadata, kind));
    require(position ? *position < body.code.size() : !llvm::is_contained(placingMetadata, kind));
    if (position)
      attachTo(*body.code[*position], kind, node, body);
  });
  instructions.finish();
  require(function.empty() || function.size() == body.blocks.size());
  for (uint32_t number = 0; const llvm::BasicBlock &block : function) {
    require(block.getNumber() == number);
    body.blocks[number++].origin = &block;
  }
  return true;
} catch (const Declined &) {
  return false;
}

bool Decoder::hasSoundMetadata(const llvm::Function &function, Body &body) try {
  body.start(function);
  const auto checkRecord = [&](unsigned code, Fields fields) {
    if (DebugDecoder::isDebugRecord(code))
      debug_.checkLinks(code, fields);
  };
  readFunction(body, checkRecord, [&](auto, uint64_t, uint64_t node) { metadata_.requireDefined(node); });
  metadata_.readUnread();
  return true;
} catch (const Declined &) {
  return false;
}

bool Decoder::decodeDebugInfo(Body &body) try {
  using namespace llvm::bitc;
  size_t count = 0;
  const auto countInstruction = [&](unsigned code, Fields) {
    if (code == FUNC_CODE_DECLAREBLOCKS || code == FUNC_CODE_OPERAND_BUNDLE ||
        code == FUNC_CODE_BLOCKADDR_USERS)
      return count;
    require(count < body.code.size());
    if (Item &item = *body.code[count]; !item.type->isVoidTy())
      values_.add(item);
    return ++count;
  };
  readCode(body, countInstruction, [](auto...) {});
  return true;
} catch (const Declined &) {
  return false;
}

void Decoder::attachTo(Item &item, uint64_t kind, uint64_t node, Body &body) {
  using llvm::Instruction;
  const bool selects = item.opcode == Instruction::Select;
  switch (kind) {
  case llvm::LLVMContext::MD_tbaa:
    if (item.mayHaveAliasClass())
      item.aliasClass = aliasClassOf(metadata_.get<metadata::List>(node), options_.aliasClasses);
    return;
  case llvm::LLVMContext::MD_loop:
  case llvm::LLVMContext::MD_access_group:
    if (options_.readsLoops)
      (kind == llvm::LLVMContext::MD_loop ? body.loops : body.accessGroups)
          .emplace_back(&item, &metadata_.get<metadata::List>(node));
    return;
  case llvm::LLVMContext::MD_nontemporal: item.traits |= Item::NonTemporal; return;
  case llvm::LLVMContext::MD_unpredictable: item.flags |= selects ? Node::Unpredictable : 0; return;
  case llvm::LLVMContext::MD_prof:
    if (selects || item.opcode == Instruction::Br || item.opcode == Instruction::Switch)
      if (const auto weights = weightsOf(metadata_.get<metadata::List>(node), body.pool);
          weights.size() == (selects ? 2 : item.numbers.size()))
        item.weights = weights;
    return;
  default: return;
  }
}

} // namespace pleat::bitcode
