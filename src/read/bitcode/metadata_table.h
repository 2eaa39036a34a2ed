// What the numbers of metadata in a module's bitcode stand for.
#pragma once

#include "read/bitcode/value_table.h"

namespace pleat::bitcode {

/// LLVM takes a column that does not fit in 16 bits as unknown.
inline uint32_t columnOf(uint64_t field) { return llvm::isUInt<16>(field) ? field : 0; }

/// One table holds the module's metadata. Each thread has another for the metadata that only its current
/// function uses, which is numbered after the module's.
class MetadataTable {
public:
  /// `module` is null for the module's own table.
  MetadataTable(const Stream &stream, ValueTable &values, const MetadataTable *module)
      : stream_(stream), values_(values),
        shared_(module ? llvm::ArrayRef(module->own_) : llvm::ArrayRef<const metadata::Any *>()) {}

  void read(const BlockPlace &place, ItemPool &pool);
  /// What the module's blocks have said. It includes the units that ask for no debug information.
  const metadata::DebugRoots &debugRoots() const { return roots_; }
  /// The named metadata, but for the list of units.
  using NamedList = std::pair<std::string, std::vector<const metadata::Any *>>;
  const std::vector<NamedList> &namedLists() const { return namedLists_; }
  /// Whether a global has metadata attached that is not debug information.
  bool hasOtherAttachments() const { return hasOtherAttachments_; }
  size_t size() const { return shared_.size() + own_.size(); }

  /// Forgets the last function's metadata.
  void startFunction();
  /// A function's block is read only when one of its nodes is asked for.
  void readLater(const BlockPlace &place, ItemPool &pool);

  void readUnread() {
    if (unread_)
      read(std::exchange(unread_, {}), *pool_);
  }

  void requireDefined(uint64_t number) {
    readUnread();
    require(number < size());
  }
  const metadata::Any &operator[](uint64_t number) {
    if (number < shared_.size())
      return *shared_[number];
    requireDefined(number);
    return *own_[number - shared_.size()];
  }
  template <class Wanted>
  const Wanted &get(uint64_t number) {
    const auto *found = metadata::as<Wanted>(&(*this)[number]);
    require(found);
    return *found;
  }
  /// For a field that is 0 for null, and otherwise 1 more than a number.
  template <class Wanted>
  const Wanted *getOptional(uint64_t field) {
    return field == 0 ? nullptr : &get<Wanted>(field - 1);
  }

private:
  struct Unused {};
  /// A link that Pleat does not follow. It is checked all the same, for the sake of LLVM's reader.
  struct UnusedLink {};
  /// A size or an offset, which is written as a link to a constant.
  struct Amount {
    uint64_t &bits;
  };
  /// A link to a node that comes later in the block.
  struct ForwardLink {
    void *slot;
    uint64_t field;
    void (*resolve)(MetadataTable &table, void *slot, uint64_t field);
  };

  /// Reads the next fields of the record, each as the type of its destination implies.
  template <class... Destinations>
  void take(Destinations &&...destinations) {
    (takeOne(destinations), ...);
  }
  void takeOne(Unused) { fields_.skip(1); }
  void takeOne(UnusedLink) { highestLink_ = std::max(highestLink_, fields_.takeOptional()); }
  void takeOne(std::unsigned_integral auto &number) { number = fields_.take(); }
  void takeOne(Amount amount);
  template <class Wanted>
  void takeOne(const Wanted *&slot) {
    link(slot, fields_.take());
  }
  template <class Wanted>
  void link(const Wanted *&slot, uint64_t field);
  /// Takes the first field, and checks the bits that give the version of the record's layout.
  uint64_t takeVersion(uint64_t mask, uint64_t version);
  metadata::Entity::Operands &addOperands(metadata::Entity &entity);

  template <class Object>
  Object &add() {
    auto &object = pool_->make<Object>();
    own_.push_back(&object);
    return object;
  }
  metadata::Entity &addEntity(metadata::Entity::Kind kind, uint16_t tag = 0);
  void readRecord(BlockReader &reader);
  void readStrings(llvm::StringRef blob);
  void readValue();
  void readList(bool mayHoldNull = true);
  void readNamedList();
  void readLocation();
  void readGlobalAttachments();
  /// These three return false if the record is not of their family.
  bool readType(unsigned code);
  bool readScope(unsigned code);
  bool readOtherEntity(unsigned code);
  void readEnumerator();

  const Stream &stream_;
  ValueTable &values_;
  llvm::ArrayRef<const metadata::Any *> shared_;
  std::vector<const metadata::Any *> own_;
  metadata::DebugRoots roots_;
  std::vector<NamedList> namedLists_;
  bool hasOtherAttachments_ = false;
  BlockPlace unread_;

  // While a block is read.
  ItemPool *pool_ = nullptr;
  Fields fields_;
  std::string name_; ///< For the named list that comes next.
  std::vector<ForwardLink> forwardLinks_;
  uint64_t highestLink_ = 0; ///< Among those that are not followed.
};

} // namespace pleat::bitcode
