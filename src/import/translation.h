// The core of the function importer, over which its other parts work: the function being written, and the
// node that stands for each of LLVM's values.
#pragma once

#include "import/block_addresses.h"
#include "import/globals.h"
#include "import/types.h"
#include "ir/composer.h"
#include "read/body.h"

namespace pleat {

using Values = Composer::Values;

class Translation : public Composer {
public:
  explicit Translation(const GlobalImporter &module);

  /// `function` is empty but for its symbol.
  void start(Body &body, Function &function);
  Body &body() const { return *body_; }
  const llvm::Function &source() const { return *body_->function; }
  SourceFacts &facts() const { return *function().source; }

  /// For any type but an aggregate.
  Value valueOf(const Item &item) { return item.word != 0 ? Value(item.word) : valueOfConstant(item); }
  /// These two take any type, and have one value for each of its fields.
  void appendFields(const Item &item, Values &fields);
  void define(const Item &item, std::span<const Value> fields);
  /// These make no code: an aggregate is only a list of values.
  void extractMember(const Item &instruction);
  void insertMember(const Item &instruction);

  const GlobalImporter &globals;
  const ImportOptions &options;
  ContextLock &lock;
  TypeImporter types;
  const Type pointer;
  BlockAddresses blockAddresses;

private:
  Value valueOfConstant(const Item &item);
  const llvm::Constant &constantOf(const Item &item) const;
  Value importConstant(const llvm::Constant &constant);
  Value importVector(const llvm::Constant &constant, Type type);

  Body *body_ = nullptr;
  std::vector<Value> fields_; ///< Item::word of an aggregate is the position of its first one here.
};

} // namespace pleat
