// The parsed records of a description, and the stages that read them. Every mistake throws CompileError, with
// the file and line of its record.
#pragma once

#include "describe/description.h"
#include "describe/description_files.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TableGen/Record.h>

namespace pleat::model {

using llvm::Record;
using Records = std::vector<const Record *>;

class Source {
public:
  Source(const std::string &path, const std::vector<std::string> &includeDirectories);

  /// The main file and all that it includes.
  std::vector<std::string> files() const;
  const std::vector<FileDigest> &digests() const { return files_.filesRead; }
  llvm::StringRef fileOf(const Record &record) const;
  /// The message, after the record's file, line and name.
  std::string located(const Record &record, const llvm::Twine &message) const;
  [[noreturn]] void fail(const Record &record, const llvm::Twine &message) const;

  /// The records of a class, in the order of their definitions. This also numbers them, for indexOf.
  Records enumerate(llvm::StringRef className, size_t limit = ~size_t{0});
  /// All the records, in the order of their definitions.
  Records all() const;
  const Record &machine() { return *enumerate("Machine", 1).front(); }
  unsigned indexOf(const Record &record) const { return indices_.at(&record); }

  int64_t number(const Record &record, llvm::StringRef field, int64_t min = 0, int64_t max = INT32_MAX) const;
  uint32_t powerOfTwo(const Record &record, llvm::StringRef field, int64_t max = INT32_MAX) const;
  bool flag(const Record &record, llvm::StringRef field) const { return number(record, field) != 0; }
  llvm::StringRef string(const Record &record, llvm::StringRef field) const;
  const Record &child(const Record &record, llvm::StringRef field) const;
  const llvm::DagInit &dag(const Record &record, llvm::StringRef field) const;
  Records children(const Record &record, llvm::StringRef field) const;
  std::vector<int64_t> numbers(const Record &record, llvm::StringRef field) const;
  std::vector<llvm::StringRef> strings(const Record &record, llvm::StringRef field) const;
  std::vector<const llvm::DagInit *> dags(const Record &record, llvm::StringRef field) const;

  Type typeOf(const Record &type) const;
  Type type(const Record &record, llvm::StringRef field) const { return typeOf(child(record, field)); }
  /// A bit set of the features, states or references that the field lists.
  uint64_t set(const Record &record, llvm::StringRef field) const;
  Register registerOf(const Record &record) const { return static_cast<Register>(indexOf(record)); }
  /// None if the field is unset.
  Register optionalRegister(const Record &record, llvm::StringRef field) const;
  /// The record's field `ordering`. Relaxed if that is empty.
  Ordering orderingOf(const Record &record) const;
  /// This ignores any `decoding`; see readImmediate.
  ImmediateKind immediateKind(const Record &immediate) const;

  /// The forms of each Instruction.
  llvm::DenseMap<const Record *, Range> forms;

private:
  template <class Init>
  const Init &expect(const Record &record, llvm::StringRef field, const llvm::Init *value) const;
  template <class Init>
  std::vector<const Init *> list(const Record &record, llvm::StringRef field) const;

  DescriptionFiles files_;
  llvm::SourceMgr buffers_;
  llvm::RecordKeeper records_;
  llvm::DenseMap<const Record *, unsigned> indices_;
};

/// The record that the value names, or null if it names none of this class.
const Record *recordOf(const llvm::Init *value, llvm::StringRef className = {});

/// The alternatives of a OneOf, or else just the operand itself.
Records alternativesOf(const Source &source, const Record &operand);

ImmediateKind readImmediate(const Source &source, Description &description, const Record &immediate);

/// Reads everything that does not depend on instructions. It calls the next four functions.
void readMachine(Source &source, Description &description);
void readReferences(Source &source, Description &description);
/// Reads the fixed sections, the traces of features, and linker relaxation.
void readObjectFileRecords(Source &source, Description &description);
/// Finds the instruction for the high part of each SplitReference. It needs the forms.
void readSplitReferences(Source &source, Description &description);
void readRegisters(Source &source, Description &description);
/// States, conditions and floating-point units.
void readState(Source &source, Description &description);
/// The calling conventions, and the library's helpers for atomic operations.
void readConventions(Source &source, Description &description);
/// The table of LLVM's settings, and the stack guard slots of particular systems.
void readSettings(Source &source, Description &description);
/// What the linker computes for each reference.
void readReferenceValues(Source &source, Description &description);
/// Expands instructions into forms, with their type-checked semantics and the properties that those show
/// directly.
void readForms(Source &source, Description &description);
/// Appends the short forms. That comes last, so that no rule, role or fold can use one.
void readShortForms(Source &source, Description &description);
void readHazards(Source &source, Description &description);
/// Reads the instructions that the Machine names. Their roles cannot be derived from their semantics.
void readNamedInstructions(Source &source, Description &description);
/// Constraints, modifiers and the rest of what inline assembly needs.
void readAssemblySyntax(Source &source, Description &description);
/// Checks and lowers the hand-written rules, expansions and symbol accesses.
void readRules(Source &source, Description &description);

} // namespace pleat::model
