// The part of Assembler that decides which statements run: macros, repetitions and conditions.
#include "emit/assembler/assembler.h"
#include "emit/assembly_names.h"
#include "ir/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <algorithm>

namespace pleat {
namespace {

using llvm::StringRef;

constexpr unsigned maxDepth = 100;
/// What running a statement counts towards the limit, besides its text.
constexpr unsigned statementCost = 64;
constexpr size_t maxQuoted = 120;

/// An error whose message already quotes its statement.
struct QuotedError : CompileError {
  using CompileError::CompileError;
};

Cursor afterLabels(StringRef statement) {
  Cursor cursor(statement);
  for (Cursor ahead = cursor; ahead.name() && ahead.take(":");)
    cursor = ahead;
  return cursor;
}

bool opensBlock(StringRef directive) {
  return directive.starts_with(".if") || llvm::is_contained({".macro", ".rept", ".irp", ".irpc"}, directive);
}

/// How many statements precede the directive that ends the block, or one of its branches.
size_t blockLength(std::span<const std::string> statements) {
  unsigned depth = 0;
  for (size_t index = 0; index < statements.size(); ++index) {
    const std::string directive = afterLabels(statements[index]).word().lower();
    const bool closes = llvm::is_contained({".endif", ".endm", ".endmacro", ".endr"}, directive);
    if (depth == 0 && (closes || directive == ".else" || directive == ".elseif"))
      return index;
    depth += opensBlock(directive) ? 1 : closes ? -1 : 0;
  }
  throw CompileError("the block has no end");
}

/// Commas or spaces separate the arguments of a macro, except for spaces around an operator.
std::string takeArgument(Cursor &cursor) {
  std::optional<std::string> text = cursor.string();
  if (!text) {
    StringRef whole = Cursor(cursor).argument();
    const StringRef signs = "+-*/%&|^<>=(,";
    for (size_t at = whole.find_first_of(" \t"); at != StringRef::npos;
         at = whole.find_first_of(" \t", at + 1))
      if (const StringRef before = whole.take_front(at);
          !signs.contains(before.rtrim().back()) && before.count('(') == before.count(')') &&
          (whole.substr(at).ltrim()[0] == '%' || !signs.contains(whole.substr(at).ltrim()[0])))
        whole = before;
    cursor.skip(whole.size());
    text = whole.str();
  }
  cursor.take(",");
  return *text;
}

using MacroValues = llvm::SmallVector<std::pair<StringRef, StringRef>, 4>;

/// Each $name takes the rest of its operand, and a # may be left out.
bool matchesMacro(Cursor syntax, Cursor statement, MacroValues &values) {
  if (!syntax.word().equals_insensitive(statement.word()))
    return false;
  while (!syntax.atEnd()) {
    if (syntax.take("$")) {
      const StringRef name = syntax.word();
      if (values.emplace_back(name, statement.argument()).second.empty())
        return false;
    } else if (statement.take(syntax.rest.take_front()) || syntax.rest.starts_with("#")) {
      syntax.skip(1);
    } else {
      return false;
    }
  }
  return statement.atEnd();
}

} // namespace

void Assembler::run(Statements statements, unsigned depth) {
  if (depth > maxDepth)
    fail("macros and blocks nest more than 100 deep");
  while (!statements.empty()) {
    const StringRef statement = StringRef(statements.front()).trim();
    statements = statements.subspan(1);
    try {
      spend(statementCost + statement.size());
      Cursor cursor(statement);
      defineLabels(cursor);
      if (cursor.rest.trim().equals_insensitive(".end")) {
        if (depth != 0)
          fail("the text cannot end inside a block");
        return;
      }
      Cursor operands = cursor;
      if (!cursor.atEnd() && !runBlock(operands.word().lower(), operands, statements, depth + 1))
        runOrGuess(cursor, depth);
    } catch (const QuotedError &) {
      throw;
    } catch (const CompileError &error) {
      throw QuotedError("'" + statement.take_front(maxQuoted).str() + "': " + error.what());
    }
  }
}

/// Tries the description's macros in order. One whose lines fail before they make anything gives way to the
/// next.
bool Assembler::runDescribedMacro(StringRef statement, unsigned depth) {
  for (const AssemblyMacro &macro : target_.assemblyMacros) {
    MacroValues values;
    if (!matchesMacro(Cursor(target_.text(macro.syntax)), Cursor(statement), values))
      continue;
    const std::string label = numberedLabel("m", expansions_++);
    std::string lines;
    expandSyntax(target_.text(macro.text), lines, [&](StringRef name) {
      if (const auto *found = std::ranges::find(values, name, &MacroValues::value_type::first);
          found != values.end())
        lines += found->second;
      else
        lines += name == "label" ? label : options_.back().isPositionIndependent ? "1" : "0";
    });
    const auto place = [&] { return std::tuple(here().piece, here().offset, here().branchesBefore); };
    const auto before = place();
    try {
      run(splitStatements(lines, target_.text(target_.machine().commentPrefix)), depth + 1);
      return true;
    } catch (const CompileError &) { // The user did not write those lines, so they are not quoted.
      if (place() != before)
        break;
    }
  }
  return false;
}

bool Assembler::runBlock(StringRef directive, Cursor &cursor, Statements &following, unsigned depth) {
  for (const Definitions *definitions : {&own_, &module_})
    if (const auto found = definitions->macros.find(directive); found != definitions->macros.end()) {
      expand(Macro(found->second), cursor, depth); // A copy, since the macro may .purgem itself.
      return true;
    }
  if (directive == ".purgem")
    return own_.macros.erase(cursor.word().lower());
  if (!opensBlock(directive))
    return false;
  StringRef closer;
  const auto takeBody = [&] {
    const Statements body = following.first(blockLength(following));
    closer = following[body.size()];
    following = following.subspan(body.size() + 1);
    return body;
  };
  Statements body = takeBody();
  if (!directive.starts_with(".if") && afterLabels(closer).rest != closer.trim())
    fail("a label shares a statement with the end of the block");
  if (directive == ".macro") {
    defineMacro(cursor, body);
  } else if (directive == ".rept") {
    for (int64_t count = readNumber(cursor); count > 0 && !body.empty(); --count)
      run(body, depth);
  } else if (directive.starts_with(".irp")) {
    const Macro macro{{{cursor.word().str(), ""}}, true, {body.begin(), body.end()}};
    cursor.take(",");
    while (!cursor.atEnd()) {
      const std::string argument =
          directive == ".irp" ? takeArgument(cursor) : cursor.rest.take_front().str();
      cursor.skip(directive == ".irp" ? 0 : 1);
      expand(macro, Cursor(argument), depth);
    }
  } else {
    bool isTaken = holds(directive, cursor);
    for (bool isDone = false;; body = takeBody()) {
      if (isTaken) {
        run(body, depth);
        Cursor labels(closer);
        defineLabels(labels);
      }
      isDone |= isTaken;
      Cursor branch = afterLabels(closer);
      const StringRef word = branch.word();
      if (!word.starts_with_insensitive(".else"))
        break;
      isTaken = !isDone && (word.equals_insensitive(".else") || holds(".if", branch));
    }
  }
  return true;
}

bool Assembler::holds(StringRef directive, Cursor &cursor) {
  if (directive == ".ifdef" || directive == ".ifndef") {
    const std::string name = readName(cursor);
    return (constantNamed(name) || labels_.contains(name)) == (directive == ".ifdef");
  }
  if (directive == ".ifb" || directive == ".ifnb")
    return cursor.atEnd() == (directive == ".ifb");
  if (directive == ".ifc" || directive == ".ifnc") {
    const StringRef left = cursor.argument();
    expectComma(cursor);
    return (left == cursor.rest) == (directive == ".ifc");
  }
  const int64_t number = readNumber(cursor);
  const auto result = llvm::StringSwitch<std::optional<bool>>(directive)
                          .Cases({".if", ".ifne"}, number != 0)
                          .Case(".ifeq", number == 0)
                          .Case(".ifgt", number > 0)
                          .Case(".ifge", number >= 0)
                          .Case(".iflt", number < 0)
                          .Case(".ifle", number <= 0)
                          .Default(std::nullopt);
  if (!result || !cursor.atEnd())
    fail("the condition is not supported");
  return *result;
}

void Assembler::defineMacro(Cursor &cursor, Statements body) {
  const std::string name = StringRef(readName(cursor)).lower();
  Macro macro{.body = {body.begin(), body.end()}};
  for (cursor.take(","); !cursor.atEnd(); cursor.take(",")) {
    std::string parameter = readName(cursor);
    if (cursor.take(":"))
      macro.isVariadic = cursor.word() == "vararg";
    macro.parameters.emplace_back(std::move(parameter), cursor.take("=") ? takeArgument(cursor) : "");
  }
  own_.macros[name] = std::move(macro);
}

void Assembler::expand(const Macro &macro, Cursor arguments, unsigned depth) {
  auto values = macro.parameters;
  const auto find = [&](StringRef name) {
    return std::ranges::find(values, name.str(), [](const auto &each) { return each.first; });
  };
  for (size_t position = 0; !arguments.atEnd(); ++position) {
    Cursor keyword = arguments;
    if (const auto named = find(keyword.word()); named != values.end() && keyword.take("=")) {
      named->second = takeArgument(arguments = keyword);
    } else if (position >= values.size()) {
      fail("the macro has too many arguments");
    } else if (macro.isVariadic && position + 1 == values.size()) {
      values[position].second = std::exchange(arguments.rest, "");
    } else if (std::string value = takeArgument(arguments); !value.empty()) {
      values[position].second = std::move(value);
    }
  }
  const std::string count = std::to_string(expansions_++);
  std::string text;
  for (StringRef rest : macro.body) {
    for (size_t at; (at = rest.find('\\')) != StringRef::npos;) {
      text += rest.take_front(at);
      rest = rest.drop_front(at + 1);
      const StringRef name =
          rest.take_while([](char letter) { return llvm::isAlnum(letter) || letter == '_'; });
      const auto parameter = find(name);
      const bool isParameter = parameter != values.end();
      const std::string part = isParameter                ? parameter->second
                               : rest.consume_front("@")  ? count
                               : rest.consume_front("()") ? ""
                                                          : "\\";
      spend(part.size());
      text += part;
      rest = rest.drop_front(isParameter ? name.size() : 0);
    }
    text.append(rest) += '\n';
  }
  run(splitStatements(text, target_.text(target_.machine().commentPrefix)), depth);
}

} // namespace pleat
