#include "read/bitcode/debug_decoder.h"

namespace pleat::bitcode {

void DebugDecoder::start(Body &body) {
  body_ = &body;
  operands_.clear();
}

void DebugDecoder::decode(unsigned code, Fields fields, size_t count) {
  using namespace llvm::bitc;
  require(count != 0);
  switch (code) {
  case FUNC_CODE_DEBUG_LOC: decodeLocation(fields); [[fallthrough]];
  case FUNC_CODE_DEBUG_LOC_AGAIN: body_->code[count - 1]->location = body_->locations.size() - 1; return;
  // A record is written after the instruction before which it takes effect.
  default: return decodeRecord(code, fields, count - 1);
  }
}

void DebugDecoder::decodeLocation(Fields fields) {
  metadata::Location &location = body_->locations.emplace_back();
  location.line = fields.take();
  location.column = columnOf(fields.take());
  location.scope = metadata_.getOptional<metadata::Entity>(fields.take());
  location.inlinedAt = metadata_.getOptional<metadata::Location>(fields.take());
}

void DebugDecoder::addOperand(const metadata::Any *operand) {
  const auto *local = metadata::as<metadata::Local>(operand);
  const auto *number = metadata::as<metadata::Number>(operand);
  operands_.push_back(local ? local->valueNumber : number ? number->valueNumber : noValue);
}

/// Every record has a location, and a label or a variable. The latter has an expression and its operands.
/// An assignment goes on with its identity, and with the expression and the value that give the address.
void DebugDecoder::decodeRecord(unsigned code, Fields fields, uint32_t position) {
  using namespace llvm::bitc;
  using enum Body::DebugRecord::Kind;
  Body::DebugRecord &record = body_->debugRecords.emplace_back(Body::DebugRecord{position});
  record.kind = code == FUNC_CODE_DEBUG_RECORD_LABEL     ? Label
                : code == FUNC_CODE_DEBUG_RECORD_DECLARE ? Declaration
                : code == FUNC_CODE_DEBUG_RECORD_ASSIGN  ? Assignment
                                                         : Value;
  record.inlinedAt = metadata_.get<metadata::Location>(fields.take()).inlinedAt;
  record.entity = &metadata_.get<metadata::Entity>(fields.take());
  if (record.kind == Label)
    return;
  record.expression = &metadata_.get<metadata::Expression>(fields.take());
  record.operands.first = operands_.size();
  if (code == FUNC_CODE_DEBUG_RECORD_VALUE_SIMPLE)
    operands_.push_back(static_cast<uint32_t>(values_.size() - fields.take()));
  else if (const metadata::Any *given = &metadata_[fields.take()]; given->is != metadata::Class::List)
    addOperand(given);
  else
    for (const metadata::Any *member : membersOf(metadata::as<metadata::List>(given)))
      addOperand(member);
  record.operands.count = operands_.size() - record.operands.first;
  if (record.kind != Assignment)
    return;
  record.assignment = &metadata_[fields.take()];
  record.addressExpression = &metadata_.get<metadata::Expression>(fields.take());
  addOperand(&metadata_[fields.take()]);
}

void DebugDecoder::checkLinks(unsigned code, Fields fields) {
  using namespace llvm::bitc;
  if (code == FUNC_CODE_DEBUG_LOC_AGAIN)
    return;
  if (code == FUNC_CODE_DEBUG_LOC) {
    fields.skip(2);
    require(metadata_.getOptional<metadata::Entity>(fields.take()));
    metadata_.getOptional<metadata::Location>(fields.take());
    return;
  }
  metadata_.get<metadata::Location>(fields.take());
  metadata_.get<metadata::Entity>(fields.take());
  if (code == FUNC_CODE_DEBUG_RECORD_LABEL)
    return;
  metadata_.get<metadata::Expression>(fields.take());
  const unsigned linksLeft = code == FUNC_CODE_DEBUG_RECORD_ASSIGN         ? 4
                             : code == FUNC_CODE_DEBUG_RECORD_VALUE_SIMPLE ? 0
                                                                           : 1;
  for (unsigned link = 0; link < linksLeft; ++link)
    metadata_.requireDefined(fields.take());
}

void DebugDecoder::finish() {
  for (const uint64_t number : operands_) {
    const Item *&operand = body_->debugOperands.emplace_back();
    try {
      operand = number != noValue ? &values_[number] : nullptr;
    } catch (
        const Declined &) { // NOLINT(bugprone-empty-catch): a rare constant only leaves a variable unknown.
    }
  }
}

} // namespace pleat::bitcode
