#include "read/bitcode/module_index.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>

namespace pleat::bitcode {
namespace {

namespace bitc = llvm::bitc;

/// With relative operands, and names in a string table.
constexpr uint64_t moduleVersion = 2;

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

ModuleIndex::ModuleIndex(llvm::StringRef bytes, llvm::LLVMContext &context, std::vector<llvm::Type *> types,
                         ContextLock &lock)
    : stream{llvm::arrayRefFromStringRef(bytes)}, values(context, lock, std::move(types)), attributes(values),
      metadata(stream, values, nullptr) {}

std::unique_ptr<ModuleIndex> ModuleIndex::create(llvm::StringRef bytes, const llvm::Module &module,
                                                 std::vector<llvm::Type *> types, ContextLock &lock) try {
  constexpr unsigned outermostWidth = 2, magicBits = 32;
  auto index = std::make_unique<ModuleIndex>(bytes, module.getContext(), std::move(types), lock);
  BlockReader file(index->stream, {0, outermostWidth, magicBits, 8 * bytes.size()});
  if (!bytes.starts_with("BC") || !file.next() || !isFromThisRelease(index->stream, file.inner))
    return nullptr;
  require(file.next() && file.inner.kind == bitc::MODULE_BLOCK_ID);
  index->read(file.inner, module);
  return index;
} catch (const Declined &) {
  return nullptr;
}

void ModuleIndex::readMetadata(const BlockPlace &place) try {
  metadata.read(place, pool_);
} catch (const Declined &) {
  throw DamagedMetadata();
}

void ModuleIndex::read(const BlockPlace &place, const llvm::Module &module) {
  auto variables = module.globals();
  auto functions = module.functions();
  auto aliases = module.aliases();
  auto indirect = module.ifuncs();
  const auto addGlobal = [&](const llvm::GlobalValue &global) {
    Item &item = pool_.make<Item>(global.getType());
    item.standFor(global);
    values.add(item);
    return &global;
  };
  std::vector<const llvm::Function *> defined;
  BlockPlace groups, lists;
  for (BlockReader reader(stream, place); reader.next();) {
    Fields &fields = reader.fields;
    if (reader.inner) {
      switch (reader.inner.kind) {
      case bitc::BLOCKINFO_BLOCK_ID: BlockReader::readSharedAbbreviations(stream, reader.inner); break;
      case bitc::PARAMATTR_GROUP_BLOCK_ID: groups = reader.inner; break;
      case bitc::PARAMATTR_BLOCK_ID: lists = reader.inner; break;
      case bitc::CONSTANTS_BLOCK_ID: values.readConstants(stream, reader.inner, pool_); break;
      case bitc::METADATA_BLOCK_ID: readMetadata(reader.inner); break;
      case bitc::FUNCTION_BLOCK_ID: {
        require(bodies.size() < defined.size());
        const llvm::Function *function = defined[bodies.size()];
        bodies[function] = reader.inner;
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
    attributes.read(stream, groups, lists, pool_);
}

} // namespace pleat::bitcode
