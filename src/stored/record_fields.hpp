// The field names of a record. stored/fields.hpp says how these lists work.
#pragma once

#include "stored/fields.hpp"
#include "stored/record.hpp"
#include "stored/where_fields.hpp"

namespace cuda_budget::stored {

template <>
inline constexpr bool spread<PtxasRun> = true;
template <>
inline constexpr bool spread<ToolchainLog> = true;

void fields(auto& v, Is<Command> auto& x) {
  v("folder", x.folder);
  v("words", x.words);
}

void fields(auto& v, Is<LoggedFunction> auto& x) {
  v("mangled", x.mangled);
  v.sparse("under", x.under);
  v("frame", x.frame);
  v("spill_stores", x.spill_stores);
  v("spill_loads", x.spill_loads);
}

void fields(auto& v, Is<PtxasRun> auto& x) {
  v("arch", x.arch);
  v("functions", x.functions);
  v.sparse("perf_warnings", x.perf_warnings);
}

void fields(auto& v, Is<ToolchainMessage> auto& x) {
  v("resource", x.resource);
  v("severity", x.severity);
  v("arch", x.arch);
  v("kernel", x.kernel);
}

void fields(auto& v, Is<ToolchainLog> auto& x) {
  v("ptxas", x.runs);
  v("messages", x.messages);
  v.sparse("in_any_order", x.in_any_order);
}

void fields(auto& v, Is<Record> auto& x) {
  v("source", x.source);
  v("object", x.object);
  v("hash", x.hash);
  v.sparse("seal", x.seal);
  v.or_empty("toolkit", x.toolkit);
  v.sparse("note", x.note);
  v("command", x.command);
  v("log", x.log);
  v("modules", x.modules);
}

}  // namespace cuda_budget::stored
