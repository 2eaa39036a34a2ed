#include "read/bitcode/decoder.h"

#include "read/bitcode/instruction_decoder.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>

namespace pleat::bitcode {
namespace {

namespace bitc = llvm::bitc;

/// With relative operands, and names in a string table.
constexpr uint64_t moduleVersion = 2;
/// The importer reads these from LLVM's own function.
constexpr unsigned placingMetadata[] = {llvm::LLVMContext::MD_associated,
                                        llvm::LLVMContext::MD_section_prefix,
                                        llvm::LLVMContext::MD_func_sanitize, llvm::LLVMContext::MD_exclude};

bool isFromThisRelease(const Stream &stream, const BlockPlace &place) {
  BlockReader reader(stream, place);
  return place.kind == bitc::IDENTIFICATION_BLOCK_ID && reader.next() &&
         reader.code == bitc::IDENTIFICATION_CODE_STRING &&
         std::string(reader.fields.rest.begin(), reader.fields.rest.end())
             .starts_with("LLVM" + std::to_string(LLVM_VERSION_MAJOR) + ".");
}

/// LLVM lists each kind of global in the order of their records, but renames one that it upgrades.
template <class List>
const llvm::GlobalValue &takeGlobal(List &list, Fields &fields) {
  require(!list.empty());
  const llvm::GlobalValue &global = *list.begin();
  list = llvm::drop_begin(list);
  fields.skip(1);
  require(fields.take() == global.getName().size());
  return global;
}

} // namespace

Decoder::Decoder(llvm::StringRef bytes, llvm::LLVMContext &context, std::vector<llvm::Type *> types)
    : stream_{llvm::arrayRefFromStringRef(bytes)}, values_(std::move(types)), attributes_(context, values_),
      weights_(stream_, values_) {}

std::unique_ptr<Decoder> Decoder::create(llvm::StringRef bytes, const llvm::Module &module,
                                         std::vector<llvm::Type *> types,
                                         llvm::ArrayRef<unsigned> refusedMetadata) try {
  constexpr unsigned outermostWidth = 2, magicBits = 32;
  auto decoder = std::make_unique<Decoder>(bytes, module.getContext(), std::move(types));
  decoder->refusedMetadata_ = refusedMetadata;
  BlockReader file(decoder->stream_, {0, outermostWidth, magicBits, 8 * bytes.size()});
  if (!bytes.starts_with("BC") || !file.next() || !isFromThisRelease(decoder->stream_, file.inner))
    return nullptr;
  require(file.next() && file.inner.kind == bitc::MODULE_BLOCK_ID);
  decoder->readModule(file.inner, module);
  return decoder;
} catch (const Declined &) {
  return nullptr;
}

void Decoder::readModule(const BlockPlace &place, const llvm::Module &module) {
  auto variables = module.globals();
  auto functions = module.functions();
  auto aliases = module.aliases();
  auto indirect = module.ifuncs();
  const auto addGlobal = [&](const llvm::GlobalValue &global) {
    Item &item = pool_.add(global.getType());
    item.standFor(global);
    values_.add(item);
    return &global;
  };
  std::vector<const llvm::Function *> defined;
  BlockPlace groups, lists;
  for (BlockReader reader(stream_, place); reader.next();) {
    Fields &fields = reader.fields;
    if (reader.inner) {
      switch (reader.inner.kind) {
      case bitc::BLOCKINFO_BLOCK_ID: BlockReader::readSharedAbbreviations(stream_, reader.inner); break;
      case bitc::PARAMATTR_GROUP_BLOCK_ID: groups = reader.inner; break;
      case bitc::PARAMATTR_BLOCK_ID: lists = reader.inner; break;
      case bitc::CONSTANTS_BLOCK_ID: values_.readConstants(stream_, reader.inner, pool_); break;
      case bitc::METADATA_BLOCK_ID: weights_.setModuleBlock(reader.inner); break;
      case bitc::FUNCTION_BLOCK_ID: {
        require(bodies_.size() < defined.size());
        const llvm::Function *function = defined[bodies_.size()];
        bodies_[function] = reader.inner;
        break;
      }
      default: break;
      }
      continue;
    }
    switch (reader.code) {
    case bitc::MODULE_CODE_VERSION: require(fields.take() == moduleVersion); break;
    case bitc::MODULE_CODE_GLOBALVAR: addGlobal(takeGlobal(variables, fields)); break;
    case bitc::MODULE_CODE_ALIAS: addGlobal(takeGlobal(aliases, fields)); break;
    case bitc::MODULE_CODE_IFUNC: addGlobal(takeGlobal(indirect, fields)); break;
    case bitc::MODULE_CODE_FUNCTION: {
      const auto *function = llvm::cast<llvm::Function>(addGlobal(takeGlobal(functions, fields)));
      fields.skip(2); // Its type and convention.
      if (const bool isDeclaration = fields.take() != 0; !isDeclaration)
        defined.push_back(function);
      break;
    }
    default: break;
    }
  }
  require(variables.empty() && functions.empty() && aliases.empty() && indirect.empty());
  if (groups && lists)
    attributes_.read(stream_, groups, lists);
  moduleValueCount_ = values_.size();
}

bool Decoder::decode(const llvm::Function &function, Body &body) try {
  const BlockPlace place = bodies_.lookup(&function);
  require(static_cast<bool>(place));
  body.start(function);
  values_.truncate(moduleValueCount_);
  for (Item *argument : body.arguments)
    values_.add(*argument);
  weights_.setFunctionBlock({});
  InstructionDecoder instructions(values_, attributes_, body, place.end - place.start);
  for (BlockReader reader(stream_, place); reader.next();) {
    if (!reader.inner) {
      instructions.decode(reader.code, reader.fields);
    } else if (reader.inner.kind == bitc::CONSTANTS_BLOCK_ID) {
      require(body.code.empty());
      values_.readConstants(stream_, reader.inner, body.pool);
    } else if (reader.inner.kind == bitc::METADATA_BLOCK_ID) {
      weights_.setFunctionBlock(reader.inner);
    } else if (reader.inner.kind == bitc::METADATA_ATTACHMENT_ID) {
      readAttachments(reader.inner, body);
    }
  }
  instructions.finish();
  return true;
} catch (const Declined &) {
  return false;
}

/// A record has an instruction's position, unless it is the function's, and then pairs of a kind and a node.
void Decoder::readAttachments(const BlockPlace &place, Body &body) {
  using llvm::Instruction;
  for (BlockReader reader(stream_, place); reader.next();) {
    Fields &fields = reader.fields;
    require(!reader.inner);
    if (reader.code != bitc::METADATA_ATTACHMENT)
      continue;
    if (fields.size() % 2 == 0) {
      for (; !fields.empty(); fields.skip(1)) {
        const uint64_t kind = fields.take();
        require(!llvm::is_contained(refusedMetadata_, kind) && !llvm::is_contained(placingMetadata, kind));
      }
      continue;
    }
    const uint64_t position = fields.take();
    require(position < body.code.size());
    Item &item = *body.code[position];
    const bool selects = item.opcode == Instruction::Select;
    while (!fields.empty()) {
      const uint64_t kind = fields.take(), node = fields.take();
      require(!llvm::is_contained(refusedMetadata_, kind));
      if (kind == llvm::LLVMContext::MD_nontemporal)
        item.traits |= Item::NonTemporal;
      if (kind == llvm::LLVMContext::MD_unpredictable && selects)
        item.flags |= Node::Unpredictable;
      if (kind == llvm::LLVMContext::MD_prof &&
          (selects || item.opcode == Instruction::Br || item.opcode == Instruction::Switch))
        if (const auto weights = weights_.find(node, body.pool);
            weights.size() == (selects ? 2 : item.numbers.size()))
          item.weights = weights;
    }
  }
}

} // namespace pleat::bitcode
