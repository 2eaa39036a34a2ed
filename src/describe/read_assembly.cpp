// Reads what a description says about inline assembly.
#include "describe/source.h"
#include "emit/assembly_names.h"

#include <llvm/ADT/StringSwitch.h>

namespace pleat::model {
namespace {

void readConstraint(const Source &source, Description &description, const Record &record) {
  TargetTables &tables = description.tables;
  Constraint &constraint = appendZeroed(tables.constraints);
  constraint.code = description.addText(source.string(record, "letters"));
  constraint.epilogue = description.addText(source.string(record, "epilogue"));
  constraint.immediate = noIndex;
  if (record.isSubClassOf("ImmediateConstraint")) {
    constraint.registerClass = noIndex;
    constraint.immediate =
        description.addImmediate(readImmediate(source, description, source.child(record, "immediate")));
    return;
  }
  if (record.isSubClassOf("NumberConstraint")) {
    constraint.registerClass = noIndex;
    constraint.min = source.number(record, "min", INT64_MIN, INT64_MAX);
    constraint.max = source.number(record, "max", constraint.min, INT64_MAX);
    return;
  }
  constraint.registerClass = source.indexOf(source.child(record, "registerClass"));
  constraint.nameWidths = appendAll(tables.numbers, source.numbers(record, "nameWidths"));
  const size_t first = tables.registerLists.size();
  for (const Record *member : source.children(record, "registers")) {
    if (tables.registers[source.indexOf(*member)].registerClass != constraint.registerClass)
      source.fail(record, member->getName() + " is not in the constraint's class");
    tables.registerLists.push_back(source.registerOf(*member));
  }
  constraint.registers = rangeFrom(first, tables.registerLists);
}

void readModifier(const Source &source, Description &description, const Record &record) {
  const llvm::StringRef letter = source.string(record, "letter");
  if (letter.size() != 1)
    source.fail(record, "a modifier is one letter");
  Modifier &modifier = appendZeroed(description.tables.modifiers);
  modifier.letter = letter[0];
  modifier.kind = llvm::StringSwitch<Modifier::Kind>(source.string(record, "kind"))
                      .Case("Name", Modifier::Kind::Name)
                      .Case("NameOrZero", Modifier::Kind::NameOrZero)
                      .Case("Offset", Modifier::Kind::Offset)
                      .Case("Zero", Modifier::Kind::Zero)
                      .Case("Suffix", Modifier::Kind::Suffix)
                      .Default(Modifier::Kind::Bare);
  modifier.number = source.number(record, "number", 0, UINT8_MAX);
}

} // namespace

void readAssemblySyntax(Source &source, Description &description) {
  TargetTables &tables = description.tables;
  for (const Record *record : source.enumerate("Constraint"))
    readConstraint(source, description, *record);
  for (const Record *record : source.enumerate("Modifier"))
    readModifier(source, description, *record);
  for (const Record *record : source.enumerate("Spelling")) {
    Spelling &spelling = appendZeroed(tables.spellings);
    spelling.written = description.addText(source.string(*record, "written"));
    spelling.meant = description.addText(source.string(*record, "meant"));
    spelling.kind = llvm::StringSwitch<Spelling::Kind>(source.string(*record, "kind"))
                        .Case("Condition", Spelling::Kind::Condition)
                        .Case("Register", Spelling::Kind::Register)
                        .Case("Number", Spelling::Kind::Number)
                        .Default(Spelling::Kind::Mnemonic);
  }
  for (const Record *record : source.enumerate("AssemblyMacro")) {
    const llvm::StringRef parameters = source.string(*record, "syntax");
    std::string ignored;
    expandSyntax(source.string(*record, "text"), ignored, [&](llvm::StringRef name) {
      if (name != "label" && name != "pic" &&
          !llvm::StringRef(parameters.str() + ",").contains("$" + name.str() + ","))
        source.fail(*record, "its lines name $" + name + ", which its syntax lacks");
    });
    AssemblyMacro &macro = appendZeroed(tables.assemblyMacros);
    macro.syntax = description.addText(source.string(*record, "syntax"));
    macro.text = description.addText(source.string(*record, "text"));
  }
  for (const Record *record : source.enumerate("AssemblyIntrinsic")) {
    AssemblyIntrinsic &intrinsic = appendZeroed(tables.assemblyIntrinsics);
    intrinsic.name = description.addText(source.string(*record, "name"));
    intrinsic.text = description.addText(source.string(*record, "text"));
    intrinsic.constraints = description.addText(source.string(*record, "constraints"));
    intrinsic.usesStack = source.flag(*record, "usesStack");
    intrinsic.returnsTwice = source.flag(*record, "returnsTwice");
  }

  AssemblySyntax &syntax = appendZeroed(tables.assemblySyntaxes);
  for (const Record *record : source.enumerate("AssemblySyntax")) {
    if (source.indexOf(*record) != 0)
      source.fail(*record, "a description has at most one AssemblySyntax");
    syntax.suffixes = description.addTexts(source.strings(*record, "suffixes"));
    syntax.prefixes = description.addTexts(source.strings(*record, "prefixes"));
    const auto text = [&](llvm::StringRef field) {
      return description.addText(source.string(*record, field));
    };
    syntax.programCounter = text("programCounter");
    syntax.narrowAddressPrefix = text("narrowAddressPrefix");
    syntax.labelExit = text("labelExit");
    syntax.stackDiscard = text("stackDiscard");
    syntax.opening = text("opening");
    syntax.closing = text("closing");
    syntax.ownDialect = text("ownDialect");
    syntax.otherDialect = text("otherDialect");
    syntax.probeLoop = text("probeLoop");
    syntax.probeCall = text("probeCall");
    syntax.bareAddress = text("bareAddress");
    syntax.numberedRegister = text("numberedRegister");
  }
}

} // namespace pleat::model
