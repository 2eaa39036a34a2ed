#include "read/bitcode/debug_decoder.h"

namespace pleat::bitcode {

void DebugDecoder::start(Body &body) {
  body_ = &body;
  lastLocation_ = 0;
  locationNumbers_.clear();
  addresses_.clear();
}

void DebugDecoder::decode(unsigned code, Fields fields, size_t count) {
  using namespace llvm::bitc;
  require(count != 0);
  switch (code) {
  case FUNC_CODE_DEBUG_LOC: lastLocation_ = numberOfLocation(fields); [[fallthrough]];
  case FUNC_CODE_DEBUG_LOC_AGAIN: body_->code[count - 1]->location = lastLocation_; return;
  case FUNC_CODE_DEBUG_RECORD_LABEL: return;
  // A variable's record is written after the instruction before which it takes effect.
  default: return decodeVariable(code, fields, count - 1);
  }
}

uint32_t DebugDecoder::numberOfLocation(Fields fields) {
  const uint32_t line = fields.take(), column = columnOf(fields.take()), scope = fields.take(),
                 inlinedAt = fields.take();
  if (line == 0)
    return 0;
  const uint64_t isImplicit = fields.takeOptional() != 0, atomGroup = fields.takeOptional(),
                 atomRank = fields.takeOptional();
  const LocationKey key{llvm::Make_64(line, column << 1 | isImplicit), llvm::Make_64(scope, inlinedAt),
                        atomGroup << 3 | atomRank};
  const auto [known, isNew] = locationNumbers_.try_emplace(key, body_->locations.size());
  if (isNew) {
    metadata::Location &location = body_->locations.emplace_back();
    location.line = line;
    location.column = column;
    location.scope = metadata_.getOptional<metadata::Entity>(scope);
    location.inlinedAt = metadata_.getOptional<metadata::Location>(inlinedAt);
  }
  return known->second;
}

/// Every record has a location, a variable, an expression and a value. That of an assignment goes on with the
/// assignment's identity, and with the expression and the value that give the address.
void DebugDecoder::decodeVariable(unsigned code, Fields fields, uint32_t position) {
  using namespace llvm::bitc;
  Body::VariableRecord &record = body_->variables.emplace_back(Body::VariableRecord{position});
  record.inlinedAt = metadata_.get<metadata::Location>(fields.take()).inlinedAt;
  record.variable = &metadata_.get<metadata::Entity>(fields.take());
  if (code != FUNC_CODE_DEBUG_RECORD_DECLARE && code != FUNC_CODE_DEBUG_RECORD_ASSIGN)
    return;
  record.expression = &metadata_.get<metadata::Expression>(fields.take());
  if (record.expression->isFragment())
    return;
  if (code == FUNC_CODE_DEBUG_RECORD_ASSIGN) {
    fields.skip(2);
    record.expression = &metadata_.get<metadata::Expression>(fields.take());
  }
  if (const auto *address = metadata::as<metadata::Local>(&metadata_[fields.take()]))
    addresses_.emplace_back(body_->variables.size() - 1, address->valueNumber);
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
  for (const auto &[record, value] : addresses_)
    body_->variables[record].address = values_.peek(value);
}

} // namespace pleat::bitcode
