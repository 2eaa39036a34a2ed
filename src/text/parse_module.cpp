// The statements at the top level of a file. The text never says that a symbol is defined: it is if the file
// has its body or its contents. So a function can be deleted from a file with no other change.
#include "text/function_parser.h"
#include "text/parse.h"

#include <llvm/ADT/DenseSet.h>

#include <set>

namespace pleat {
namespace text {
namespace {

std::string parseTargetLine(Scanner &in) { return in.accept("target") ? in.name() : ""; }

class ModuleParser {
public:
  ModuleParser(Scanner &in, const TargetNames &names, FeatureSet features)
      : in_(in), names_(names), reader_(names_, in, module_), features_(features) {}

  ParsedModule run() {
    const std::string actual(names_.target.text(names_.target.machine().name));
    if (const std::string stated = parseTargetLine(in_); !stated.empty()) {
      if (stated != actual)
        in_.fail("the code is for " + stated + ", but the target is " + actual);
      in_.endLine();
    }
    if (in_.accept("after")) {
      result_.lastPass = in_.name();
      in_.endLine();
    }
    for (; !in_.isAtEnd(); in_.endLine())
      parseStatement();
    settleSymbols();
    for (size_t index = 0; index < result_.functions.size(); ++index)
      verifyParsed(result_.functions[index], lines_[index], reader_, module_);
    requireLabelsPlaced();
    return std::move(result_);
  }

private:
  void parseStatement() {
    if (in_.peek() == '@') {
      parseDeclaration();
    } else if (in_.accept("function")) {
      Function &function = result_.functions.emplace_back();
      function.symbol = reader_.globalSymbol();
      function.attributes = {.features = features_, .needsUnwindTable = false};
      define(function.symbol, Symbol::Kind::Function);
      lines_.push_back(FunctionParser(reader_, function).run());
    } else if (in_.accept("variable")) {
      transcribe(reader_, module_.variables.emplace_back());
      define(module_.variables.back().symbol, Symbol::Kind::Variable);
    } else if (in_.accept("alias")) {
      const SymbolId id = reader_.globalSymbol();
      Symbol alias = module_.symbols[id.index()];
      transcribeAliasee(reader_, alias);
      module_.symbols[id.index()] = alias;
      define(id, alias.kind == Symbol::Kind::IndirectFunction ? alias.kind : Symbol::Kind::Alias);
    } else if (in_.accept("constructor")) {
      transcribe(reader_, module_.constructors.emplace_back());
    } else if (in_.accept("destructor")) {
      transcribe(reader_, module_.destructors.emplace_back());
    } else if (in_.accept("module")) {
      transcribeSettings(reader_, module_);
    } else {
      in_.failExpecting("a function or a declaration");
    }
  }

  void parseDeclaration() {
    const SymbolId id = reader_.globalSymbol();
    Symbol &symbol = module_.symbols[id.index()];
    if (symbol.isDefined || !declared_.insert(id.index()).second)
      in_.fail("a symbol is declared once, and before its definition");
    in_.expect("=");
    transcribe(reader_, symbol, std::string(symbol.name));
  }

  void define(SymbolId id, Symbol::Kind kind) {
    Symbol &symbol = module_.symbols[id.index()];
    if (std::exchange(symbol.isDefined, true))
      in_.fail("@" + symbol.name + " is defined twice");
    if (std::exchange(symbol.kind, kind) != kind && declared_.contains(id.index()))
      in_.fail("@" + symbol.name + " was declared as something else");
  }

  /// Defines the labels that blocks have, and makes every symbol that lacks a definition external.
  void settleSymbols() {
    for (const Function &function : result_.functions)
      for (const Block &block : function.blocks)
        if (block.label && !block.label.isLocal())
          if (Symbol &label = module_.symbols[block.label.index()]; !label.isDefined) {
            if (!declared_.contains(block.label.index()))
              label = {.name = label.name, .kind = Symbol::Kind::Label, .linkage = Linkage::Private};
            label.isDefined = label.kind == Symbol::Kind::Label;
            label.aliasee = function.symbol;
          }
    for (Symbol &symbol : module_.symbols) {
      if (symbol.isDefined)
        continue;
      symbol.linkage = symbol.linkage == Linkage::Weak ? Linkage::Weak : Linkage::External;
      symbol.kind = symbol.kind == Symbol::Kind::Variable ? symbol.kind : Symbol::Kind::Function;
    }
  }

  /// A local label may stand for a block of any function, so only the whole module shows whether that block
  /// exists.
  void requireLabelsPlaced() const {
    const auto keyOf = [](const LocalSymbol &label) {
      return std::pair(label.contents.first, label.contents.count);
    };
    std::set<std::pair<uint32_t, uint32_t>> placed;
    for (const Function &function : result_.functions)
      for (const Block &block : function.blocks)
        if (block.label && block.label.isLocal())
          placed.insert(keyOf(function.localSymbols[block.label.index()]));
    for (const auto &[function, lines] : llvm::zip_equal(result_.functions, lines_))
      for (const Node &node : function.nodes)
        if (isOneOf(node.op, {Op::Symbol, Op::Reference}) && node.symbol().isLocal())
          if (const LocalSymbol &local = function.localSymbols[node.symbol().index()];
              local.kind == LocalSymbol::Kind::Label && !placed.contains(keyOf(local)))
            in_.failAt(lines.header, "no block has the label #" + llvm::Twine(node.symbol().index()));
  }

  Scanner &in_;
  ParsedModule result_;
  Module &module_ = result_.module;
  const TargetNames &names_;
  Reader reader_;
  FeatureSet features_;
  llvm::DenseSet<uint32_t> declared_; ///< The symbols that have a line of their own.
  std::vector<FunctionLines> lines_;
};

} // namespace
} // namespace text

std::string targetNamedIn(std::string_view fileName, std::string_view text) {
  text::Scanner in(fileName, text);
  return text::parseTargetLine(in);
}

ParsedModule parse(std::string_view fileName, std::string_view text, const text::TargetNames &names,
                   FeatureSet features) {
  text::Scanner in(fileName, text);
  return text::ModuleParser(in, names, features).run();
}

} // namespace pleat
