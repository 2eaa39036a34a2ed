// Makes the instructions that frames need, and inserts them at a block editor's position. It finds their
// forms in the target's tables, by what they do.
#pragma once

#include "ir/block_editor.h"
#include "target/instructions.h"

#include <optional>

namespace pleat {

/// The forms that copy, save and restore as much of the register as the function must preserve.
const Transfer &preservingTransfer(const Target &target, const Function &function, Register reg);

class FrameCode {
public:
  FrameCode(const Target &target, Function &function, BlockEditor &editor)
      : target_(target), function_(function), editor_(editor), pointer_(target.machine().pointer) {}

  void add(Op form, Register output, std::initializer_list<Value> inputs,
           const MachineAddress &address = {}) {
    add(createInstruction(target_, function_, form, output, inputs, address));
  }
  /// The node is in no block.
  void add(Value instruction);
  /// Lets the next instruction be fused with the last, which only unwind directives may have followed.
  void allowFusion() { mayFuse_ = true; }
  void addAssembly(InlineAssembly statement);
  void unwind(UnwindKind kind, Register reg, int64_t offset = 0);
  void copy(Register to, Register from);
  /// `to = from + offset`. It leaves the flags alone, unless the two registers are the same or the target has
  /// no form that computes an address.
  /// `depth` is set if the unwinder finds the frame from the register, and is how far below the canonical
  /// frame address that points. The unwinder is then told of each step but the last.
  void addOffset(Register to, Register from, int64_t offset, std::optional<int64_t> depth = {});
  void alignDown(Register reg, uint32_t alignment);
  /// Whether one instruction adds this to the stack pointer, and one takes it off again.
  bool adjustsStackAtOnce(int64_t bytes) const;
  /// An address for `base + offset` that the form can hold. The form changes if another address mode suits
  /// better. What none holds of a large offset is first added into the scratch register.
  MachineAddress reach(Op &form, Register base, int64_t offset, bool hasIndex = false);

private:
  /// One instruction that applies a number to a register. It is absent if `form` is noForm.
  struct Arithmetic {
    Op form = noForm;
    int64_t number = 0;
    bool takesNumberFirst = false;

    explicit operator bool() const { return form != noForm; }
  };

  bool takes(Op form, Register to, std::initializer_list<Register> inputs) const;
  Arithmetic findImmediate(Op operation, Register to, Register from, int64_t immediate,
                           bool keepsState = false) const;
  Arithmetic findAddition(Register to, Register from, int64_t offset, bool keepsState) const;
  bool tryAdd(const Arithmetic &arithmetic, Register to, Register from);
  int64_t longestStep(Register to, Register from, int64_t offset, bool keepsState) const;
  bool trySetScratch(int64_t number, bool keepsState);
  bool tryAddThroughScratch(Register to, Register from, int64_t offset, bool keepsState);

  const Target &target_;
  Function &function_;
  BlockEditor &editor_;
  const Type pointer_;
  Value last_;
  bool mayFuse_ = false;
};

} // namespace pleat
