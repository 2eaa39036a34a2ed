// Decides which parts of the stack objects can be values. An object qualifies if its address is used only by
// loads, stores and transfers at constant places. It is cut into slices wherever one of those starts or ends.
#pragma once

#include "optimize/ssa_builder.h"

namespace pleat::optimize {

struct Slice {
  enum class Kind : uint8_t {
    Value,
    Memory, ///< Too long for a value, and only ever copied or filled.
    Unread,
  };
  uint32_t start, end;
  Kind kind = Kind::Value;
  Type type = {};
  SsaBuilder::VariableId variable = {};
};

class Slices {
public:
  explicit Slices(Function &function) : function_(function) {}

  /// False if no object can change.
  bool plan(Type pointer);
  /// Empty for an object that stays as it is. Otherwise they cover all that is ever touched.
  std::span<Slice> of(StackObjectId object) { return objects_[object].slices.of(slices_); }
  /// Whether nothing uses the object's memory once its slices are values.
  bool vanishes(StackObjectId object) const { return objects_[object].vanishes; }

private:
  struct Span {
    uint32_t start, end;
    Type type; ///< Void for a transfer.
    bool isRead;
  };
  struct Object {
    bool isPinned = false, vanishes = false;
    Span first = {0, 0, {}, false};
    uint32_t more = none; ///< In spans_, if it is not always accessed in one way.
    Range slices = {};
  };
  /// Between two stack objects.
  struct Copy {
    StackObjectId objects[2];
    uint32_t starts[2], size;
  };
  static constexpr uint32_t none = ~0U;

  void scan(Value node);
  void scanTransfer(Value node);
  void pin(Value operand);
  void touch(Value address, uint64_t size, Type type, bool isRead);
  bool spread(const Copy &copy, unsigned from);
  void cut(Object &object, Type pointer);
  void addGap(uint32_t start, uint32_t end, bool isRead, Type pointer);

  Function &function_;
  IdVector<StackObjectId, Object> objects_;
  std::vector<llvm::SmallVector<Span, 4>> spans_;
  std::vector<Copy> copies_;
  std::vector<Slice> slices_;
};

} // namespace pleat::optimize
