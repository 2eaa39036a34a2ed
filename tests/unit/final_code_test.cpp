// Plants a fault in what one of the late passes leaves, runs the remaining passes, and asks the checker.
#include "final_code_programs.h"

#include "check/check.h"
#include "ir/block_editor.h"
#include "ir/error.h"
#include "load/importer.h"
#include "pipeline/passes.h"
#include "target/built_in.h"
#include "target/instructions.h"
#include "target/verify.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <utility>

namespace pleat {
namespace {

/// The function between two passes, and the means to damage it.
struct Damage {
  const Target &target;
  Function &function;

  std::string_view nameOf(Value instruction) const {
    const Op op = function[instruction].op;
    return isGeneric(op) ? infoOf(op).spelling : target.text(target.form(op).name);
  }
  std::vector<Value> all(auto test) const {
    std::vector<Value> found;
    for (const BlockId block : function.order)
      std::ranges::copy_if(function.code(block), std::back_inserter(found), test);
    return found;
  }
  /// The instructions whose forms' names start so.
  std::vector<Value> named(std::string_view start) const {
    return all([&](Value instruction) { return nameOf(instruction).starts_with(start); });
  }
  Value first(std::string_view start) const { return named(start).at(0); }
  Value last(std::string_view start) const { return named(start).at(named(start).size() - 1); }
  /// The allocator's spills, reloads or (for no property) copies.
  std::vector<Value> transfers(unsigned property) const {
    return all([&](Value instruction) {
      const Node &node = function[instruction];
      return isFormWith(node, MachineFlags::isTransfer) &&
             (target.form(node.op).properties & (Form::Loads | Form::Stores)) == property;
    });
  }
  Register reg(std::string_view name) const {
    return static_cast<Register>(std::ranges::find(target.registers, name,
                                                   [&](const RegisterInfo &info) {
                                                     return target.text(target.texts[info.names.first]);
                                                   }) -
                                 target.registers.begin());
  }
  std::vector<StackObjectId> objects(StackObject::Kind kind) const {
    std::vector<StackObjectId> found;
    for (StackObjectId id(0); id.index < function.stackObjects.size(); ++id.index)
      if (function.stackObjects[id].kind == kind)
        found.push_back(id);
    return found;
  }

  void edit(Value instruction, auto change) const {
    BlockEditor editor(function);
    for (const BlockId block : function.order) {
      const std::span<const Value> code = editor.open(block);
      if (const auto found = std::ranges::find(code, instruction); found != code.end()) {
        change(editor, found - code.begin());
        return editor.commit();
      }
    }
  }
  void remove(Value instruction) const {
    edit(instruction, [](BlockEditor &editor, size_t position) { editor.remove(position); });
  }
  void insertBefore(Value instruction, Value added) const {
    edit(instruction, [&](BlockEditor &editor, size_t position) { editor.insert(position, added); });
  }
  void moveBefore(Value instruction, Value moved) const {
    remove(moved);
    insertBefore(instruction, moved);
  }
  Value make(std::string_view form, Register output, std::initializer_list<Value> inputs = {},
             const MachineAddress &address = {}) const {
    const auto found =
        std::ranges::find(target.forms, form, [&](const Form &each) { return target.text(each.name); });
    return createInstruction(target, function, Target::formOp(found - target.forms.begin()), output, inputs,
                             address);
  }
  /// Adds to the instruction's last operand, which must be a number.
  void addToImmediate(Value instruction, int64_t number) const {
    const Value sum =
        function.constant(i64, function[function.operands(instruction).back()].immediate + number);
    function.operands(instruction).back() = sum;
  }
  void displace(Value instruction, int32_t bytes) const {
    setDisplacement(function[instruction], function[instruction].offset() + bytes);
  }
  /// Makes all uses of one stack object go to another.
  void redirect(StackObjectId from, StackObjectId to) const {
    for (Node &node : function.nodes)
      if (node.op == Op::StackAddress && node.index() == from.index)
        node.immediate = Node::pack(to.index, node.offset());
  }
};

/// One function, compiled with few registers as far as selection.
class Subject {
public:
  Subject(std::string_view targetName, const char *program)
      : target_(*std::ranges::find(builtInTargets(), targetName,
                                   [](const Target &each) { return each.text(each.machine().name); })),
        text_(std::string(programs::declarations) + program),
        importer_("test", text_,
                  {.chooseTarget = [&](std::string_view) -> const Target & { return target_; }}) {
    PassContext context{target_, importer_.module(), options_};
    importer_.createReader()(0, context.function);
    for (const PassEntry &pass : pipelinePasses())
      if (pass.takes < Phase::Selected)
        pass.create(context)->run();
    selected_ = context.function;
  }

  /// What the checker says if the function is damaged after that pass. The verifier must see nothing wrong.
  std::string verdict(std::string_view damagedPass, const std::function<void(const Damage &)> &damage) const {
    PassContext context{target_, importer_.module(), options_, selected_};
    for (const PassEntry &pass : pipelinePasses()) {
      if (pass.takes >= Phase::Selected)
        pass.create(context)->run();
      if (pass.name == damagedPass)
        damage({target_, context.function});
    }
    verify(context.function, importer_.module(), target_);
    try {
      checker_.check(selected_, context.function);
    } catch (const CompileError &error) {
      return error.what();
    }
    return "right";
  }

private:
  const Target &target_;
  const CodeOptions options_{.stressesAllocator = true};
  const FinalCodeChecker checker_{target_, options_};
  const std::string text_;
  mutable Importer importer_;
  Function selected_;
};

/// Expects the checker to accept the program, and to say the words of it once it is damaged.
void expectFault(std::string_view target, const char *program, std::string_view pass, std::string_view words,
                 const std::function<void(const Damage &)> &damage) {
  const Subject subject(target, program);
  EXPECT_EQ(subject.verdict(pass, [](const Damage &) {}), "right");
  const std::string verdict = subject.verdict(pass, damage);
  EXPECT_TRUE(verdict.starts_with("wrong final code") && verdict.find(words) != std::string::npos)
      << target << ", after " << pass << ": " << verdict << "\nlacks: " << words;
}

constexpr std::string_view allTargets[] = {"x86-64", "mips64", "riscv", "riscv32", "bpf", "connex"};
constexpr std::string_view lastPass = "fill-slots";

TEST(FinalCode, MessageNamesTheInstructionAndBothValues) {
  EXPECT_EQ(Subject("x86-64", programs::chooses)
                .verdict("allocate",
                         [](const Damage &code) {
                           code.function.operands(code.first("CMP"))[0] = Value::of(code.reg("%r8"));
                         }),
            "wrong final code in b0, instruction 2 (CMP64.r): $r8 should hold what $rdi held on entry, but "
            "may hold "
            "what $r8 held on entry");
}

TEST(FinalCode, DroppedCopySpillOrReload) {
  for (const std::string_view target : allTargets)
    for (const unsigned kind : {0U, unsigned{Form::Stores}, unsigned{Form::Loads}})
      expectFault(target, programs::spills, "allocate", "should hold",
                  [&](const Damage &code) { code.remove(code.transfers(kind).at(0)); });
}

TEST(FinalCode, CopyThatIsWrongOnlyRoundTheLoop) {
  expectFault("x86-64", programs::spills, "allocate", "should hold", [](const Damage &code) {
    const BlockId latch = code.function[code.transfers(Form::Stores).back()].block;
    const Value copy = code.function.code(latch)[0];
    ASSERT_TRUE(isCopy(code.function[copy]));
    code.remove(copy);
  });
}

TEST(FinalCode, ValueInARegisterThatACallDestroys) {
  expectFault("x86-64", programs::leavesEarly, "allocate", "(CALL) has left there", [](const Damage &code) {
    std::ranges::replace(code.function.values, code.function.operand(code.transfers(0).at(0), 0),
                         Value::of(code.reg("%r10")));
  });
}

TEST(FinalCode, CopyOfTooFewBytes) {
  expectFault("x86-64", programs::leavesEarly, "allocate", "only the low 4 bytes of", [](const Damage &code) {
    code.function[code.transfers(0).at(0)].op = code.function[code.make("MOV32.r", {}, {Value()})].op;
  });
}

TEST(FinalCode, SharedSpillSlot) {
  for (const std::string_view target : allTargets)
    expectFault(target, programs::spills, "allocate", "should hold", [](const Damage &code) {
      const std::vector<StackObjectId> slots = code.objects(StackObject::Kind::Spill);
      for (const StackObjectId slot : slots)
        code.redirect(slot, slots[0]);
    });
}

TEST(FinalCode, SpillSlotsThatOverlapInPart) {
  expectFault("x86-64", programs::masks, "allocate", "only the low 48 bytes of", [](const Damage &code) {
    const std::vector<StackObjectId> slots = code.objects(StackObject::Kind::Spill);
    const Value spill = code.transfers(Form::Stores).at(0);
    const StackObjectId vector(code.function[code.function.operand(spill, anchorSlot)].index());
    code.redirect(slots.back(), vector);
    for (const Value access : code.named("KMOVW"))
      code.displace(access, 48);
  });
}

TEST(FinalCode, SpillIntoAStackObject) {
  for (const std::string_view target : allTargets)
    expectFault(target, programs::spills, "allocate", "where a stack object lies", [](const Damage &code) {
      code.redirect(code.objects(StackObject::Kind::Spill).back(),
                    code.objects(StackObject::Kind::Local).at(0));
    });
}

TEST(FinalCode, StackObjectsThatOverlapOrAreMisplaced) {
  const auto moveSecond = [](int64_t distance) {
    return [=](const Damage &code) {
      const std::vector<StackObjectId> objects = code.objects(StackObject::Kind::Local);
      code.function.stackObjects[objects.at(1)].offset =
          code.function.stackObjects[objects[0]].offset + distance;
    };
  };
  expectFault("x86-64", programs::spills, "frame", "overlaps stack object", moveSecond(8));
  expectFault("x86-64", programs::spills, "frame", "is not aligned", moveSecond(-4));
  expectFault("x86-64", programs::spills, "frame", "too small", moveSecond(64));
  expectFault("x86-64", programs::spills, "frame", "should hold the frame address",
              [](const Damage &code) { code.displace(code.first("LEA"), 8); });
}

TEST(FinalCode, SpillSlotThatSetjmpStillNeeds) {
  expectFault("x86-64", programs::resumes, "allocate", "second return", [](const Damage &code) {
    const std::vector<StackObjectId> slots = code.objects(StackObject::Kind::Spill);
    code.redirect(slots.back(), slots.front());
  });
}

TEST(FinalCode, ClobberedFlags) {
  expectFault(
      "x86-64", programs::chooses, "peephole", "a flag or other state that it reads should hold",
      [](const Damage &code) { code.insertBefore(code.first("CMOV"), code.make("ZERO", code.reg("%r8"))); });
}

TEST(FinalCode, ClobberedFlagsOfTheBlockBefore) {
  expectFault("x86-64", programs::searches, "peephole", "a flag or other state that it reads should hold",
              [](const Damage &code) {
                ASSERT_EQ(code.named("CMP").size(), 1U);
                code.insertBefore(code.last("JCC"), code.make("ZERO", code.reg("%r8")));
              });
}

TEST(FinalCode, WrongFusion) {
  expectFault("aarch64", programs::searches, "frame", "should hold", [](const Damage &code) {
    const std::span<Value> operands = code.function.operands(code.first("LDP_X_POST"));
    std::swap(operands[0], operands[1]);
  });
  expectFault("aarch64", programs::searches, "frame", "$sp should hold the frame address",
              [](const Damage &code) { code.addToImmediate(code.first("STP_X_PRE"), -16); });
}

TEST(FinalCode, WrongConstant) {
  expectFault("x86-64", programs::tails, "peephole", "should hold the constant",
              [](const Damage &code) { code.addToImmediate(code.first("MOV64u"), 1); });
  expectFault("x86-64", programs::tails, "peephole", "its operands differ",
              [](const Damage &code) { code.addToImmediate(code.first("MOV64mi"), 1); });
}

TEST(FinalCode, CleaningDestroysAWideValue) {
  expectFault("x86-64", programs::masks, "clean-registers", "only the low 16 bytes of",
              [](const Damage &code) {
                code.insertBefore(code.first("RET"), code.make("VZEROUPPER", Register::None));
              });
}

TEST(FinalCode, RegisterStack) {
  expectFault("x86-64", programs::extended, "allocate", "$st(1) should hold", [](const Damage &code) {
    code.moveBefore(code.named("FLD80").at(0), code.named("FLD80").at(1));
  });
  expectFault("x86-64", programs::extended, "allocate", "should hold an empty place", [](const Damage &code) {
    code.insertBefore(code.last("FLD80"), code.make("FLDZ", code.reg("%st")));
  });
}

TEST(FinalCode, AssemblyWritesAnInputEarly) {
  expectFault("x86-64", programs::assembles, "allocate", "before it has read an input",
              [](const Damage &code) {
                const std::span<Value> operands = code.function.operands(code.first("assembly"));
                operands[0] = operands[1];
              });
}

TEST(FinalCode, WronglyMergedTails) {
  expectFault("x86-64", programs::tails, "merge-tails", "should hold what $rdi held on entry",
              [](const Damage &code) {
                const std::vector<Value> stores = code.named("MOV64.m");
                const Function &function = code.function;
                const BlockId shared = function[function.successors(function[stores.at(1)].block)[0]].to;
                code.remove(stores[0]);
                code.moveBefore(function.code(shared)[0], stores[1]);
                code.function.replace(stores[0], stores[1]);
              });
}

TEST(FinalCode, EffectsThatAreLostRepeatedOrExchanged) {
  expectFault("x86-64", programs::tails, "merge-tails", "stands where the MOV64mi of selected b",
              [](const Damage &code) { code.remove(code.first("MOV64mi")); });
  expectFault("x86-64", programs::tails, "layout", "outside the frame",
              [](const Damage &code) { code.insertBefore(code.first("MOV64mi"), code.first("MOV64mi")); });
  expectFault("x86-64", programs::tails, "layout", "stands where the MOV64.m",
              [](const Damage &code) { code.moveBefore(code.first("MOV64mi"), code.first("MOV64.m")); });
  expectFault("connex", programs::tails, "fill-hazards", "has moved ahead of", [](const Damage &code) {
    const std::vector<Value> stores = code.all([&](Value instruction) {
      const Node &node = code.function[instruction];
      return !isGeneric(node.op) && code.target.form(node.op).is(Form::Stores) && node.access().isVolatile;
    });
    code.moveBefore(stores.at(0), stores.at(1));
  });
}

TEST(FinalCode, CalleeSavedRegisterIsNotRestored) {
  expectFault(
      "x86-64", programs::leavesEarly, "frame", "(RET): $r12 should hold what $r12 held on entry",
      [](const Damage &code) { code.function.operands(code.last("POP"))[0] = Value::of(code.reg("%rcx")); });
  expectFault("mips64", programs::leavesEarly, "frame", "$ra should hold what $ra held on entry",
              [](const Damage &code) {
                code.remove(code.all([&](Value instruction) {
                                  return code.nameOf(instruction) == "LD" &&
                                         code.function.operand(instruction, 0) == Value::of(code.reg("$ra"));
                                })
                                .at(0));
              });
}

TEST(FinalCode, WrongStackAdjustment) {
  expectFault("x86-64", programs::masks, "frame", "(RET): $rsp should hold the frame address - 8",
              [](const Damage &code) { code.addToImmediate(code.last("ADD64i"), -16); });
  expectFault("x86-64", programs::tails, "frame", "(CALL): $rsp should hold the frame address - 16",
              [](const Damage &code) {
                code.remove(code.first("PUSH"));
                code.remove(code.first("POP"));
              });
  expectFault("x86-64", programs::grows, "frame", "is not aligned",
              [](const Damage &code) { code.addToImmediate(code.first("AND64i"), 32); });
  expectFault("x86-64", programs::grows, "frame", "should hold",
              [](const Damage &code) { code.displace(code.last("LEA"), 8); });
  expectFault("mips64", programs::leavesEarly, "frame", "below the stack pointer", [](const Damage &code) {
    code.moveBefore(code.last("LD"), code.last("DADDIU"));
    code.displace(code.last("LD"), -static_cast<int32_t>(code.function.frameBytes));
  });
}

TEST(FinalCode, PrologueOnTooFewPaths) {
  expectFault("x86-64", programs::leavesEarly, "frame", "should hold",
              [](const Damage &code) { code.moveBefore(code.first("TEST"), code.first("PUSH")); });
}

TEST(FinalCode, WrongUnwindDirective) {
  expectFault("x86-64", programs::catches, "layout", "wrong frame address",
              [](const Damage &code) { code.displace(code.first("unwind"), 8); });
  expectFault("x86-64", programs::catches, "layout", "the caller's value",
              [](const Damage &code) { code.remove(code.named("unwind").at(1)); });
}

TEST(FinalCode, BankFrame) {
  expectFault("connex", programs::selects, "bank-frame", "should hold", [](const Damage &code) {
    for (const Value spill : code.transfers(Form::Stores))
      if (code.target.form(code.function[spill].op).is(Form::UsesBank))
        setDisplacement(code.function[spill], 0);
  });
  expectFault("connex", programs::selects, "bank-frame", "the frame has ended",
              [](const Damage &code) { code.remove(code.function.code(code.function.order[0])[0]); });
}

TEST(FinalCode, WrongBranch) {
  const auto slotOf = [](const Damage &code, std::string_view name, uint8_t Form::*slot) -> Value & {
    return code.function.operands(
        code.first(name))[code.target.form(code.function[code.first(name)].op).*slot];
  };
  expectFault("x86-64", programs::tails, "layout", "stands where", [&](const Damage &code) {
    slotOf(code, "JCC", &Form::labelSlot) = Value::literal(code.function.order.back().index);
  });
  expectFault("x86-64", programs::tails, "layout", "stands where", [&](const Damage &code) {
    Value &condition = slotOf(code, "JCC", &Form::conditionSlot);
    condition = Value::literal(code.target.conditions[condition.asLiteral()].inverse);
  });
  expectFault("x86-64", programs::tails, "layout", "its operands differ",
              [&](const Damage &code) { slotOf(code, "JCC", &Form::conditionSlot) = Value::literal(0); });
  expectFault("x86-64", programs::dispatches, "layout", "stands where", [](const Damage &code) {
    std::swap(code.function.jumpTableEdges.at(0), code.function.jumpTableEdges.at(1));
  });
  expectFault("x86-64", programs::chooses, "layout", "runs off the end",
              [](const Damage &code) { code.remove(code.first("RET")); });
  expectFault("x86-64", programs::tails, "layout", "endless loop", [](const Damage &code) {
    const BlockId last = code.function.order.back();
    code.insertBefore(code.function.code(last)[0],
                      code.make("JMP8", Register::None, {Value::literal(last.index)}));
  });
}

TEST(FinalCode, LandingPad) {
  const auto landingOf = [](const Damage &code) -> Landing & {
    return code.function.landings[code.function[code.first("CALL")].block];
  };
  expectFault("x86-64", programs::catches, "layout", "other handlers",
              [&](const Damage &code) { ++landingOf(code).action; });
  expectFault("x86-64", programs::catches, "layout", "lost a landing pad",
              [](const Damage &code) { code.function[code.first("CALL")].flags &= ~MachineFlags::mayLand; });
  expectFault("x86-64", programs::catches, "layout", "$rax should hold", [](const Damage &code) {
    code.insertBefore(code.first("MOV64.m"), code.make("ZERO", code.reg("%rax")));
  });
}

TEST(FinalCode, Neighbours) {
  expectFault("connex", programs::selects, "confine-masks", "while lanes are switched off",
              [](const Damage &code) { code.moveBefore(code.first("ENDWHERE"), code.first("VADD")); });
  expectFault("connex", programs::selects, "fill-hazards", "may not yet read",
              [](const Damage &code) { code.moveBefore(code.first("WHERE"), code.first("LT")); });
  expectFault("mips64", programs::tails, lastPass, "forbidden slot", [](const Damage &code) {
    const Value branch = code.all([&](Value instruction) {
                               const Op op = code.function[instruction].op;
                               return !isGeneric(op) && code.target.form(op).is(Form::HasForbiddenSlot);
                             })
                             .at(0);
    code.insertBefore(branch, branch);
  });
}

/// One reload is to spare: `spills` reloads a value before its loop, and again in the loop before using it.
/// RV32 is left out: its four registers hold only two of these values, and its code has more to spare.
TEST(FinalCode, EveryInstructionIsNeeded) {
  for (const std::string_view target : {"x86-64", "aarch64", "mips64", "riscv", "bpf", "connex"})
    for (const char *program : {programs::spills, programs::tails, programs::leavesEarly}) {
      const Subject subject(target, program);
      const auto instructionsOf = [](const Damage &code) {
        return code.all([&](Value instruction) { return code.function[instruction].op != Op::Unwind; });
      };
      size_t count = 0;
      bool hasSpare = program == programs::spills;
      ASSERT_EQ(subject.verdict(lastPass, [&](const Damage &code) { count = instructionsOf(code).size(); }),
                "right");
      for (size_t index = 0; index < count; ++index) {
        bool isReload = false;
        const std::string verdict = subject.verdict(lastPass, [&](const Damage &code) {
          isReload = std::ranges::count(code.transfers(Form::Loads), instructionsOf(code)[index]) != 0;
          code.remove(instructionsOf(code)[index]);
        });
        EXPECT_TRUE(verdict != "right" || (isReload && std::exchange(hasSpare, false)))
            << target << " without instruction " << index << " of" << program;
      }
    }
}

} // namespace
} // namespace pleat
