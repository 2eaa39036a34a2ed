#include "describe/fold_table.h"

#include "ir/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <map>

namespace pleat::model {
namespace {

constexpr const char *kindNames[] = {"load", "store", "update", "broadcast"};

std::string operandNameOf(const Description &description, const FoldRow &row) {
  const TargetTables &tables = description.tables;
  return std::string(
      description.text(tables.forms[row.registerForm].operands.of(tables.operands)[row.operand].name));
}

/// The names of the features, leaving out those that another of them implies.
std::vector<std::string> featureNames(const Description &description, FeatureSet features) {
  FeatureSet implied = 0;
  for (FeatureSet rest = features; rest != 0; rest &= rest - 1)
    implied |= description.tables.features[std::countr_zero(rest)].implied & ~(rest & -rest);
  std::vector<std::string> names;
  for (FeatureSet rest = features & ~implied; rest != 0; rest &= rest - 1)
    names.emplace_back(description.text(description.tables.features[std::countr_zero(rest)].name));
  return names;
}

std::string exampleOf(const Description &description, const OperandSemantics &operand) {
  const TargetTables &tables = description.tables;
  switch (operand.kind) {
  case Operand::Kind::Register: {
    const Register reg = operand.fixed != Register::None
                             ? operand.fixed
                             : *tables.registerClasses[operand.registerClass].members;
    return std::string(description.text(
        tables.registers[static_cast<unsigned>(reg)].names.of(tables.texts)[operand.detail]));
  }
  case Operand::Kind::Address: return "MEMORY";
  case Operand::Kind::Condition: return std::string(description.text(tables.conditions[0].name));
  default: return "NUMBER";
  }
}

/// An example of the form in assembly, with the first register or condition that fits each operand.
std::string exampleOf(const Description &description, unsigned index) {
  const Form &form = description.tables.forms[index];
  std::map<std::string_view, std::string> examples{{"", ""}};
  for (auto [operand, meaning] :
       llvm::zip(form.operands.of(description.tables.operands), description.semantics.forms[index].operands))
    examples[description.text(operand.name)] = exampleOf(description, meaning);
  auto [start, rest] = llvm::StringRef(description.text(form.syntax)).split('$');
  std::string text = start.str();
  while (!rest.empty()) {
    if (rest.consume_front("$")) {
      text += '$';
    } else {
      const bool isBraced = rest.consume_front("{");
      const llvm::StringRef name =
          rest.take_while([](char letter) { return llvm::isAlnum(letter) || letter == '_'; });
      text += examples[name];
      rest = rest.substr(name.size() + (isBraced ? 1 : 0));
    }
    std::tie(start, rest) = rest.split('$');
    text += start;
  }
  return text;
}

} // namespace

std::vector<FoldRow> foldRowsOf(const Description &description) {
  const std::vector<Form> &forms = description.tables.forms;
  std::vector<FoldRow> rows;
  std::map<std::pair<unsigned, unsigned>, unsigned> folding;
  // For each memory form, the rows that unfold it: first those whose two forms have the same syntax, then by
  // cost.
  std::map<unsigned, std::multimap<std::pair<bool, unsigned>, size_t>> unfolding;
  for (const FoldEntry &entry : description.foldEntries) {
    const Form &plain = forms[entry.registerForm], &folded = forms[entry.memoryForm];
    const unsigned rank = entry.folds ? ++folding[{entry.registerForm, entry.operand}] : 0;
    if (entry.unfolds)
      unfolding[entry.memoryForm].insert(
          {{description.text(plain.syntax) != description.text(folded.syntax), plain.cost}, rows.size()});
    rows.push_back({entry, description.semantics.forms[entry.memoryForm].operands[entry.operand].type.bytes(),
                    folded.alignment, plain.features | folded.features, rank});
  }
  for (const auto &rivals : llvm::make_second_range(unfolding))
    for (auto [rank, row] : llvm::enumerate(llvm::make_second_range(rivals)))
      rows[row].unfoldRank = rank + 1;
  return rows;
}

void printFolds(const Description &description, llvm::raw_ostream &out) {
  const auto rank = [](unsigned number) { return number != 0 ? std::to_string(number) : "-"; };
  out << "# register form, memory form, operand, access, bytes/alignment, rank as a fold/as an unfold, "
         "features\n";
  for (const FoldRow &row : foldRowsOf(description)) {
    out << description.nameOf(row.registerForm) << ' ' << description.nameOf(row.memoryForm) << " $"
        << operandNameOf(description, row) << ' ' << kindNames[static_cast<unsigned>(row.kind)] << ' '
        << row.bytes << '/' << row.alignment << ' ' << rank(row.foldRank) << '/' << rank(row.unfoldRank);
    for (const std::string &feature : featureNames(description, row.features))
      out << " +" << feature;
    out << '\n';
  }
}

void printFoldsAsJson(const Description &description, llvm::raw_ostream &out) {
  const auto rank = [](unsigned number) { return number != 0 ? llvm::json::Value(number) : nullptr; };
  llvm::json::Array list;
  for (const FoldRow &row : foldRowsOf(description))
    list.push_back(
        llvm::json::Object{{"registerForm", description.nameOf(row.registerForm)},
                           {"memoryForm", description.nameOf(row.memoryForm)},
                           {"registerSyntax", exampleOf(description, row.registerForm)},
                           {"memorySyntax", exampleOf(description, row.memoryForm)},
                           {"operand", operandNameOf(description, row)},
                           {"access", kindNames[static_cast<unsigned>(row.kind)]},
                           {"bytes", row.bytes},
                           {"alignment", row.alignment},
                           {"direction", !row.unfolds ? "fold"
                                         : row.folds  ? "both"
                                                      : "unfold"},
                           {"foldRank", rank(row.foldRank)},
                           {"unfoldRank", rank(row.unfoldRank)},
                           {"features", llvm::json::Array(featureNames(description, row.features))}});
  llvm::json::OStream(out, 2).value(std::move(list));
  out << '\n';
}

unsigned formNamed(const Description &description, std::string_view name) {
  std::string similar;
  for (unsigned index = 0; index < description.formCount(); ++index) {
    const std::string candidate = description.nameOf(index);
    if (candidate == name)
      return index;
    if (candidate.starts_with(std::string(name) + '.'))
      similar += (similar.empty() ? "; that instruction has " : ", ") + candidate;
  }
  throw CompileError("there is no form called '" + std::string(name) + "'" + similar);
}

} // namespace pleat::model
