#include "import/debug_bindings.h"

#include "import/debug_entries.h"

#include <llvm/BinaryFormat/Dwarf.h>

#include <numeric>

namespace pleat {
namespace {

using llvm::Instruction;
using metadata::Entity;

/// A variable with more pieces, that does not simply stay in memory, is unknown.
constexpr size_t maxPieces = 64;
constexpr uint64_t maxVariableBytes = uint64_t{1} << 28;
/// These keep the time linear.
constexpr unsigned maxStoreDistance = 8, maxLinkedRecords = 64, maxJumpsToLabel = 4;

uint32_t bytesOf(const Entity *type) {
  constexpr unsigned maxAliases = 64;
  for (unsigned step = 0; type && step < maxAliases; ++step, type = type->type)
    if (type->size != 0 || type->kind != Entity::Kind::DerivedType)
      return type->size / 8 < maxVariableBytes ? llvm::divideCeil(type->size, 8) : 0;
    else if (llvm::is_contained<uint16_t>({llvm::dwarf::DW_TAG_pointer_type,
                                           llvm::dwarf::DW_TAG_reference_type,
                                           llvm::dwarf::DW_TAG_rvalue_reference_type},
                                          type->tag))
      break;
  return 0;
}

bool isRealCall(const Item &item) {
  return item.isCall() && item.intrinsic() == llvm::Intrinsic::not_intrinsic;
}

bool mayWrite(const Item &item) {
  if (item.opcode != Instruction::Call)
    return item.opcode == Instruction::Store || item.isAtomic() || item.isTerminator();
  const llvm::Intrinsic::ID intrinsic = item.intrinsic();
  return intrinsic == llvm::Intrinsic::not_intrinsic ||
         (intrinsic != llvm::Intrinsic::lifetime_start &&
          llvm::any_of(item.arguments(),
                       [](const Item *argument) { return argument->type->isPtrOrPtrVectorTy(); }));
}

} // namespace

/// `none` if the variable's scope has no code.
uint32_t DebugBindings::variableFor(const Entity *entity, const metadata::Location *call) {
  const auto [known, isNew] = numbers_.try_emplace({entity, call}, none);
  if (isNew) {
    requireDebugKind(entity && entity->kind == Entity::Kind::LocalVariable);
    if (const uint32_t scope = scopes_->find(entity->scope, call); scope != DebugScopes::none) {
      known->second = variables_.size();
      variables_.push_back({entity, scope, bytesOf(entity->type)});
    }
  }
  return known->second;
}

/// A label that only a jump follows stands where that leads.
void DebugBindings::addLabel(const Record &record) {
  requireDebugKind(record.entity && record.entity->kind == Entity::Kind::Label);
  const uint32_t scope = scopes_->find(record.entity->scope, record.inlinedAt);
  if (scope == DebugScopes::none || !numbers_.try_emplace({record.entity, record.inlinedAt}, none).second)
    return;
  const Item *first = body_->code[record.position];
  for (unsigned jumps = 0;
       jumps < maxJumpsToLabel && first->opcode == Instruction::Br && first->numbers.size() == 1; ++jumps)
    first = body_->codeOf(first->numbers[0]).front();
  labels.push_back(record.entity);
  info_->labels.push_back({{},
                           scope,
                           {FunctionDebugInfo::firstLocation + first->position,
                            body_->blocks[first->block].code.end() - first->position}});
}

uint32_t DebugBindings::addMeaning(const FunctionDebugInfo::Meaning &meaning) {
  if (!meaning.term)
    return 0;
  info_->meanings.push_back(meaning);
  return info_->meanings.size() - 1;
}

/// An address in the frame becomes that of the variable's start, so that its fragments have one meaning.
uint32_t DebugBindings::meaningAt(DebugTermId address, uint32_t offset) {
  if (DebugTerm *term = address ? &info_->terms[address] : nullptr;
      term && term->kind == DebugTerm::Kind::StackAddress) {
    const Node node{.immediate = term->immediate};
    term->immediate =
        Node::pack(node.index(), static_cast<int32_t>(node.offset() - std::exchange(offset, 0)));
  }
  return addMeaning({.term = address, .isAddress = true, .offset = offset});
}

/// Whether the assignment's store has happened, and nothing has been written since.
bool DebugBindings::isStored(const Record &record, const Binding &inMemory) {
  const auto linked =
      std::ranges::equal_range(stores_, record.assignment, {}, [](const auto &each) { return each.first; });
  variables_[inMemory.variable].lacksSomeStore |= linked.empty();
  if (linked.empty() || inMemory.meaning == 0)
    return false;
  if (body_->code[linked.front().second]->opcode == Instruction::Alloca) {
    allocations_.push_back(inMemory);
    return true;
  }
  const auto later =
      std::ranges::lower_bound(linked, record.position, {}, [](const auto &each) { return each.second; });
  if (later == linked.begin() || record.position - later[-1].second > maxStoreDistance)
    return false;
  const llvm::ArrayRef<Item *> since =
      llvm::ArrayRef(body_->code).slice(later[-1].second + 1, record.position - later[-1].second - 1);
  return llvm::none_of(since, [](const Item *item) { return mayWrite(*item); });
}

void DebugBindings::bind(const Record &record) {
  const uint32_t number = variableFor(record.entity, record.inlinedAt);
  const DebugExpression expression(record.expression);
  if (number == none)
    return;
  Variable &variable = variables_[number];
  Binding binding{
      record.position, Rank::Recorded, record.kind == Record::Kind::Declaration, number, 0, none, 0};
  if (expression.isFragment) {
    if (expression.bits == 0 || std::max(expression.offset, expression.bits) / 8 >= maxVariableBytes)
      return;
    binding.start = expression.offset / 8;
    binding.end = llvm::divideCeil(expression.offset + expression.bits, 8);
    if ((expression.offset | expression.bits) % 8 != 0)
      return bindings_.push_back(binding);
  }
  const llvm::ArrayRef<const Item *> operands(body_->debugOperands.data() + record.operands.first,
                                              record.operands.count);
  if (binding.isDeclaration) {
    if (operands.size() == 1)
      binding.meaning = meaningAt(terms_->importAddress(expression.operations, operands[0]), binding.start);
    return bindings_.push_back(binding);
  }
  if (record.kind == Record::Kind::Assignment) {
    Binding inMemory = binding;
    inMemory.meaning = meaningAt(terms_->importAddress(DebugExpression(record.addressExpression).operations,
                                                       body_->debugOperands[record.operands.end()]),
                                 binding.start);
    variable.hasMemory |= inMemory.meaning != 0;
    assignments_.push_back({record.assignment, inMemory});
    if (isStored(record, inMemory))
      return bindings_.push_back(inMemory);
  }
  // Such a value has sunk, and the program may never compute it. Its record may then be stale.
  const uint32_t rank = ranks_[body_->code[record.position]->block];
  const bool hasSunk = llvm::any_of(operands, [&](const Item *operand) {
    return operand && operand->isInstruction() && ranks_[operand->block] > rank;
  });
  FunctionDebugInfo::Meaning meaning =
      hasSunk ? FunctionDebugInfo::Meaning()
              : terms_->importValue(expression.operations, operands,
                                    expression.isFragment ? expression.bits : 8 * uint64_t{variable.bytes});
  meaning.offset = binding.start;
  binding.meaning = meaning.isAddress ? meaningAt(meaning.term, binding.start) : addMeaning(meaning);
  variable.leavesMemory = true;
  if (binding.meaning != 0 && !meaning.isAddress)
    values_.push_back(bindings_.size());
  bindings_.push_back(binding);
}

/// The bindings must come in the order of their positions.
void DebugBindings::endAtNextWrite(Binding binding) {
  for (nextWrite_ = std::max(nextWrite_, binding.position); !mayWrite(*body_->code[nextWrite_]);)
    ++nextWrite_;
  const bool isStore = body_->code[nextWrite_]->opcode == Instruction::Store;
  binding.position = nextWrite_ + (isStore ? 1 : 0);
  binding.rank = isStore ? Rank::EndsAfterStore : Rank::EndsBeforeCall;
  binding.meaning = 0;
  bindings_.push_back(binding);
}

/// A store that its record does not follow has moved. If it has moved down, it brings the memory up to date.
/// If it has moved up, the memory is ahead of the program.
void DebugBindings::followStores() {
  std::ranges::sort(assignments_, {}, [](const Assignment &each) {
    return std::tuple(each.identity, each.inMemory.meaning, each.inMemory.position, each.inMemory.variable,
                      each.inMemory.start, each.inMemory.end);
  });
  const auto placeOf = [&](uint32_t position) {
    return std::pair(ranks_[body_->code[position]->block], position);
  };
  for (const auto &[position, identity] : body_->assignments) {
    const Item &store = *body_->code[position];
    if (store.opcode == Instruction::Alloca || store.isTerminator() || ranks_[store.block] == none)
      continue;
    std::span linked = std::ranges::equal_range(assignments_, identity, {}, &Assignment::identity);
    linked = linked.first(std::min<size_t>(linked.size(), maxLinkedRecords));
    for (const Assignment &each : linked) {
      Binding binding = each.inMemory;
      Variable &variable = variables_[binding.variable];
      bool isFollowed = false, isEarly = false;
      for (const Assignment &other : linked)
        if (other.inMemory.variable == binding.variable && other.inMemory.start == binding.start) {
          isFollowed |= other.inMemory.position == position + 1;
          isEarly |= placeOf(other.inMemory.position) > placeOf(position);
        }
      if (isFollowed || !variable.hasMemory)
        continue;
      binding.position = position + 1;
      binding.rank = Rank::FollowsWrite;
      binding.meaning = isEarly || variable.lacksSomeStore ? 0 : binding.meaning;
      variable.leavesMemory = true;
      bindings_.push_back(binding);
    }
  }
}

/// The optimizer keeps every store that a callee could see.
void DebugBindings::followCalls() {
  const auto objectOf = [&](const Binding &binding) {
    return Node{.immediate = info_->terms[info_->meanings[binding.meaning].term].immediate}.index();
  };
  std::erase_if(allocations_, [&](const Binding &each) {
    return !variables_[each.variable].leavesMemory ||
           info_->terms[info_->meanings[each.meaning].term].kind != DebugTerm::Kind::StackAddress;
  });
  if (allocations_.empty())
    return;
  std::ranges::sort(allocations_, {},
                    [&](const Binding &each) { return std::pair(objectOf(each), each.meaning); });
  for (const Item *call : body_->code) {
    if (!isRealCall(*call) || call->isTerminator() || ranks_[call->block] == none)
      continue;
    for (unsigned index = 0; index < call->arguments().size(); ++index) {
      const Item &argument = call->operand(index);
      const auto has = [&](llvm::Attribute::AttrKind kind) {
        return call->calledFunction() && call->calledFunction()->getAttributes().hasParamAttr(index, kind);
      };
      const StackObjectId object =
          argument.opcode == Instruction::Alloca ? terms_->objectOf(argument) : StackObjectId();
      if (!object || has(llvm::Attribute::WriteOnly) || has(llvm::Attribute::ReadNone))
        continue;
      const std::span held = std::ranges::equal_range(allocations_, object.index, {}, objectOf);
      for (Binding binding : held.first(std::min<size_t>(held.size(), maxLinkedRecords))) {
        binding.position = call->position + 1;
        binding.rank = Rank::FollowsWrite;
        bindings_.push_back(binding);
      }
    }
  }
}

/// Whether it may hold from the function's start on, if no other binding says anything else.
bool DebugBindings::isSteady(const Binding &binding) const {
  const FunctionDebugInfo::Meaning &meaning = info_->meanings[binding.meaning];
  return binding.isDeclaration ||
         (meaning.isAddress && info_->terms[meaning.term].kind == DebugTerm::Kind::StackAddress &&
          variables_[binding.variable].hasMemory);
}

/// Cuts the variable into pieces, and turns its bindings into changes of those.
void DebugBindings::split(uint32_t number) {
  const Variable &variable = variables_[number];
  const std::span<const uint32_t> own = variable.bindings.of(byVariable_);
  const auto self = static_cast<uint32_t>(info_->variables.size()),
             first = static_cast<uint32_t>(info_->pieces.size());
  info_->variables.push_back({{}, variable.scope, {first, 0}});
  variables.push_back(variable.entity);
  if (own.empty())
    return;
  const uint32_t meaning = bindings_[own[0]].meaning;
  bool isOneWhole = false, areAllSteady = true;
  bounds_.assign(1, 0);
  for (const uint32_t index : own) {
    const Binding &binding = bindings_[index];
    areAllSteady = areAllSteady && isSteady(binding) && info_->areAlike(binding.meaning, meaning);
    isOneWhole |= binding.end == none;
    if (binding.end != none)
      bounds_.insert(bounds_.end(), {binding.start, binding.end});
  }
  if (areAllSteady && isOneWhole) {
    info_->pieces.push_back({self, 0, variable.bytes, meaning});
    info_->variables.back().pieces.count = 1;
    return;
  }
  bounds_.push_back(variable.bytes);
  if (bounds_.size() > 2) {
    std::ranges::sort(bounds_);
    bounds_.erase(std::ranges::unique(bounds_).begin(), bounds_.end());
    while (variable.bytes != 0 && bounds_.back() > variable.bytes)
      bounds_.pop_back();
  }
  if (bounds_.size() > maxPieces + 1)
    return;
  const uint32_t count = info_->variables.back().pieces.count = bounds_.size() - 1;
  for (uint32_t piece = 0; piece < count; ++piece)
    info_->pieces.push_back({self, bounds_[piece], bounds_[piece + 1] - bounds_[piece], none});
  const auto forEachChange = [&](auto visit) {
    for (const uint32_t index : own)
      for (uint32_t piece = std::ranges::lower_bound(bounds_, bindings_[index].start) - bounds_.begin();
           piece < count && bounds_[piece] < bindings_[index].end; ++piece)
        visit(bindings_[index], first + piece);
  };
  forEachChange([&](const Binding &binding, uint32_t piece) {
    uint32_t &steady = info_->pieces[piece].meaning;
    steady = isSteady(binding) && (steady == none || info_->areAlike(steady, binding.meaning))
                 ? binding.meaning
                 : 0;
  });
  forEachChange([&](const Binding &binding, uint32_t piece) {
    if (info_->pieces[piece].meaning == 0)
      changes.push_back({binding.position, piece, binding.meaning});
  });
  for (FunctionDebugInfo::Piece &piece : std::span(info_->pieces).subspan(first))
    piece.meaning = piece.meaning == none ? 0 : piece.meaning;
}

/// Lists each variable's bindings in the order in which they take effect, and the variables by scope.
void DebugBindings::orderVariables() {
  for (const Binding &binding : bindings_)
    ++variables_[binding.variable].bindings.count;
  for (uint32_t total = 0; Variable &variable : variables_) {
    variable.bindings.first = total;
    total += std::exchange(variable.bindings.count, 0);
  }
  byVariable_.resize(bindings_.size());
  for (uint32_t index = 0; index < bindings_.size(); ++index) {
    Range &own = variables_[bindings_[index].variable].bindings;
    byVariable_[own.first + own.count++] = index;
  }
  for (const Variable &variable : variables_)
    if (variable.hasMemory)
      std::ranges::sort(variable.bindings.of(byVariable_), {}, [&](uint32_t index) {
        return std::tuple(bindings_[index].position, bindings_[index].rank, index);
      });
  order_.resize(variables_.size());
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, {}, [&](uint32_t number) {
    return std::tuple(variables_[number].scope, rankAmongLocals(variables_[number].entity), number);
  });
}

void DebugBindings::read(const Body &body, llvm::ArrayRef<uint32_t> blocks, const DebugScopes &scopes,
                         DebugTermImporter &terms, FunctionDebugInfo &info) {
  body_ = &body;
  scopes_ = &scopes;
  terms_ = &terms;
  info_ = &info;
  nextWrite_ = 0;
  [](auto &...each) { (each.clear(), ...); }(variables, labels, changes, numbers_, variables_, bindings_,
                                             values_, stores_, assignments_, allocations_);
  if (body.subprogram->unit->emission != Entity::Emission::Everything)
    return;
  ranks_.assign(body.blocks.size(), none);
  for (uint32_t rank = 0; const uint32_t block : blocks)
    ranks_[block] = rank++;
  for (const auto &[position, identity] : body.assignments)
    stores_.emplace_back(identity, position);
  std::ranges::sort(stores_);

  for (const metadata::Any *retained : membersOf(body.subprogram->elements))
    if (const auto *entity = metadata::as<Entity>(retained);
        entity && entity->kind == Entity::Kind::LocalVariable)
      variableFor(entity, nullptr);
  info.terms.reserve(2 * body.debugRecords.size());
  info.meanings.reserve(1 + body.debugRecords.size());
  for (const Record &record : body.debugRecords)
    if (ranks_[body.code[record.position]->block] != none)
      record.kind == Record::Kind::Label ? addLabel(record) : bind(record);
  for (const uint32_t index : values_)
    if (variables_[bindings_[index].variable].hasMemory)
      endAtNextWrite(bindings_[index]);
  followStores();
  followCalls();
  orderVariables();
  for (const uint32_t number : order_)
    split(number);
  sortChanges();
}

/// A counting sort, which keeps the order of each piece's changes.
void DebugBindings::sortChanges() {
  if (changes.empty())
    return;
  bounds_.assign(body_->code.size() + 1, 0);
  for (const DebugChange &change : changes)
    ++bounds_[change.position + 1];
  std::partial_sum(bounds_.begin(), bounds_.end(), bounds_.begin());
  unsorted_.swap(changes);
  changes.resize(unsorted_.size());
  for (const DebugChange &change : unsorted_)
    changes[bounds_[change.position]++] = change;
}

} // namespace pleat
