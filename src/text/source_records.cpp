// What imported code carries beside its nodes; see ir/source_facts.h.
#include "text/records.h"

namespace pleat::text {
namespace {

bool isEmpty(const ValueLayout &layout) {
  return layout.size == 0 && layout.alignment == 1 && !layout.isAggregate && layout.fields.empty();
}

/// "(size 16 align 8 aggregate [i64, f32 at 8])".
void transcribeLayout(Channel &io, ValueLayout &layout, SourceFacts &source) {
  io.token("(");
  io.anyOrder([&] {
    io.field("size", layout.size);
    io.powerField("align", layout.alignment);
    io.field("aggregate", layout.isAggregate);
    transcribeRun(source.fields, layout.fields, [&](auto &fields) {
      io.listField("fields", fields, [&](auto &field) {
        const bool isStoredAsItIs = field.stored == field.type;
        io.value(field.type);
        field.stored = isStoredAsItIs ? field.type : field.stored;
        io.anyOrder([&] {
          io.field("at", field.offset);
          io.field("stored", field.stored, field.type);
          io.field("lane", field.isOneLane);
        });
      });
    });
  });
  io.token(")");
}

void transcribeLayoutField(Channel &io, std::string_view word, ValueLayout &layout, SourceFacts &source) {
  if (io.keyword(word, !isEmpty(layout)))
    transcribeLayout(io, layout, source);
}

} // namespace

void transcribe(Channel &io, std::vector<SourceAttributes::Entry> &attributes) {
  io.token("attributes");
  io.list(attributes, [&](SourceAttributes::Entry &entry) {
    io.value(entry.first);
    io.field("=", entry.second);
  });
}

void transcribe(Channel &io, SourceFacts &source) {
  io.anyOrder([&] {
    io.field("convention", source.convention, usualSourceConvention);
    io.field("attributes", source.attributes, &SourceAttributes::empty);
    transcribeLayoutField(io, "result", source.result, source);
    io.field("personality", source.personality);
    io.field("needspersonality", source.alwaysNeedsPersonality);
  });
}

void transcribe(Channel &io, SourceCall &call, SourceFacts &source) {
  io.field("intrinsic", call.intrinsic);
  call.family = call.family.empty() ? call.intrinsic : call.family;
  io.field("family", call.family, call.intrinsic);
  io.field("assembly", call.assembly, SourceCall::none);
  if (!call.intrinsic.empty() || call.assembly != SourceCall::none)
    call.convention = {};
  else
    io.field("convention", call.convention, usualSourceConvention);
  io.field("attributes", call.own, &SourceAttributes::empty);
  io.field("declared", call.declared, &SourceAttributes::empty);
  transcribeLayoutField(io, "result", call.result, source);
  io.field("pad", call.pad, SourceCall::none);
  io.field("builtin", call.isBuiltin);
  io.field("ignoresexceptions", call.ignoresFloatExceptions);
}

void transcribe(Channel &io, SourceAssembly &assembly, SourceFacts &source) {
  io.value(assembly.text);
  io.anyOrder([&] {
    io.field("constraints", assembly.constraints);
    io.field("otherdialect", assembly.isInOtherDialect);
    io.field("alignsstack", assembly.alignsStack);
    io.listField("arguments", assembly.arguments, [&](SourceAssembly::Argument &argument) {
      transcribeLayout(io, argument.value, source);
      transcribeLayoutField(io, "to", argument.pointee, source);
    });
    io.listField("outputs", assembly.outputs,
                 [&](ValueLayout &output) { transcribeLayout(io, output, source); });
  });
}

void transcribe(Channel &io, LandingClauses &pad) {
  io.anyOrder([&] {
    io.field("cleanup", pad.cleansUp);
    io.listField("clauses", pad.clauses, [&](LandingClauses::Clause &clause) {
      clause.isFilter = io.keyword("filter", clause.isFilter);
      if (clause.isFilter)
        return io.list(clause.types, [&](SymbolId &type) { io.value(type); });
      io.token("catch");
      clause.types.resize(1);
      io.value(clause.types.front());
    });
  });
}

void transcribe(Channel &io, ObjectArrays &arrays) {
  io.anyOrder([&] {
    io.field("hasarray", arrays.hasArray);
    io.field("counted", arrays.isCounted);
    io.field("arraybytes", arrays.largestBytes);
    io.field("characterbytes", arrays.largestCharacterBytes);
  });
}

} // namespace pleat::text
