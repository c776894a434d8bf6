// The field names of a report. stored/fields.hpp says how these lists work.
#pragma once

#include "model/report.hpp"
#include "stored/diff_fields.hpp"
#include "stored/fields.hpp"
#include "stored/size_fields.hpp"
#include "stored/where_fields.hpp"

namespace cuda_budget::stored {

template <>
inline constexpr bool spread<Module> = true;
template <>
inline constexpr bool spread<Bank> = true;
template <>
inline constexpr bool spread<Finding> = true;

void fields(auto& v, Is<Origin> auto& x) {
  v("source", x.source);
  v("object", x.object);
  v.sparse("library", x.library);
  v.sparse("toolkit", x.toolkit);
}

void fields(auto& v, Is<Symbol> auto& x) {
  v("name", x.name);
  v("bytes", x.bytes);
  v("offset", x.offset);
  fields(v, x.origin);
  v("declared_at", x.declared_at);
  v("read_by", x.read_by);
  v("linkage", x.linkage);
  v("mangled", x.mangled);
  v.sparse("dead", x.dead);
  v.sparse("folder_bytes", x.folder_bytes);
  v.sparse("included_at", x.included_at);
  v.sparse("included_header", x.included_header);
}

void fields(auto& v, Is<Advice> auto& x) {
  v("kind", x.kind);
  v("subject", x.subject);
  v("frees", x.frees);
  v("at", x.at);
  v("text", x.text);
}

void fields(auto& v, Is<Bank> auto& x) {
  v("used", x.used);
  v("padding", x.padding);
  v("unattributed", x.unattributed);
  v.sparse("compacted", x.compacted);
  v("symbols", x.symbols);
  v.sparse("advice", x.advice);
}

void fields(auto& v, Is<Share> auto& x) {
  v("name", x.name);
  v("amount", x.amount);
  v.sparse("loads", x.loads);
  v.sparse("function", x.function);
  v.sparse("source", x.source);
  v.sparse("declared_at", x.declared_at);
  v.sparse("call", x.call);
}

void fields(auto& v, Is<Occupancy> auto& x) {
  v("threads", x.threads);
  v.sparse("dynamic_shared", x.dynamic_shared);
  v("blocks", x.blocks);
  v("percent", x.percent);
  v("ceiling", x.ceiling);
  v("limited_by", x.limited_by);
  v.sparse("next_percent", x.next_percent);
  v.sparse("shed_registers", x.shed_registers);
  v.sparse("shed_shared", x.shed_shared);
}

void fields(auto& v, Is<Kernel> auto& x) {
  v("name", x.name);
  v("mangled", x.mangled);
  v("signature", x.signature);
  fields(v, x.origin);
  v("declared_at", x.declared_at);
  v("registers", x.registers);
  v.derived("registers_from", x, registers_from);
  v("shared", x.shared);
  v("stack", x.stack);
  v("stack_state", x.stack_state);
  v("spill_stores", x.spill_stores);
  v("spill_loads", x.spill_loads);
  v.sparse("spill_stores_at_most", x.spill_stores_at_most);
  v("params", x.params);
  v("literals", x.literals);
  v.sparse("code", x.code);
  v("max_threads_per_block", x.max_threads_per_block);
  v.sparse("block_limited_by", x.block_limited_by);
  v("occupancy", x.occupancy);
  v.sparse("code_mark", x.code_checksum);
  v.sparse("barriers", x.barriers);
  v.sparse("register_cap", x.register_cap);
  v.sparse("launch_bound", x.launch_bound);
  v.sparse("required_threads", x.required_threads);
  v.sparse("cluster_blocks", x.cluster_blocks);
  v.sparse("roles", x.roles);
  v.sparse("tensor_share", x.tensor_share);
  v.sparse("tensor_memory", x.tensor_columns);
  v.sparse("only_traps", x.only_traps);
  v.sparse("launches", x.launches);
  v.sparse("launch_errors", x.launch_errors);
  v.sparse("perf_warnings", x.perf_warnings);
  v.sparse("uses_alloca", x.uses_alloca);
  v.sparse("argument_sizes", x.argument_sizes);
  v.sparse("register_chain", x.register_chain);
  v.sparse("stack_path", x.stack_path);
  v.sparse("shared_variables", x.shared_variables);
  v.sparse("spill_functions", x.spill_functions);
  v.sparse("literal_functions", x.literal_functions);
  v.sparse("trace", x.profile);
}

void fields(auto& v, Is<UnitFigures> auto& x) {
  fields(v, x.origin);
  v("constant", x.constant);
  v("global", x.global);
  v("kernels", x.kernels);
  v("max_registers", x.max_registers);
  v("max_frame", x.max_frame);
  v.sparse("carries", x.carries);
}

void fields(auto& v, Is<StrandedKernels> auto& x) {
  fields(v, x.origin);
  v("carries", x.carries);
  v("kernels", x.kernels);
}

void fields(auto& v, Is<Gauge> auto& x) {
  v("resource", x.resource);
  v("used", x.used);
  v.sparse("unbounded", x.unbounded);
  v("limit", x.limit);
  v("hardware_limit", x.hardware_limit);
  v.sparse("kernel", x.kernel);
}

void fields(auto& v, Is<OccupancyCurve::Step> auto& x) {
  v("registers", x.registers);
  v("percent", x.percent);
}

void fields(auto& v, Is<OccupancyCurve> auto& x) {
  v("threads", x.threads);
  v("steps", x.steps);
}

void fields(auto& v, Is<Module> auto& x) {
  v("id", x.id);
  v("part", x.part);
  v("arch", x.arch);
  v("kind", x.kind);
  v("code", x.code);
  v("modelled", x.modelled);
  v.or_empty("toolkit", x.toolkit);
  v.sparse("compiler", x.compiler);
  v.sparse("gauges", x.gauges);
  v("constant", x.constant);
  v("global", x.global);
  v("kernels", x.kernels);
  v("units", x.units);
  v.sparse("dropped", x.dropped);
  v.sparse("occupancy_curves", x.occupancy_curves);
}

void fields(auto& v, Is<Violation> auto& x) {
  v("resource", x.resource);
  v("module", x.module);
  v("arch", x.arch);
  v("kernel", x.kernel);
  v("mangled", x.mangled);
  v("used", x.used);
  v("limit", x.limit);
  v("hardware_limit", x.hardware_limit);
  v("severity", x.severity);
  v("authority", x.authority);
  v("breach", x.breach);
  v.sparse("toolchain_limit", x.toolchain_limit);
  v.sparse("baseline", x.baseline);
  v.sparse("summed_archs", x.summed_archs);
  v.sparse("dynamic_shared", x.dynamic_shared);
  v.sparse("rule", x.rule);
  v.sparse("reason", x.reason);
  v.sparse("stranded", x.stranded);
  v.sparse("where", x.where);
  v.sparse("fixes", x.fixes);
  v.sparse("obstacle", x.obstacle);
  v.sparse("before", x.before);
  v.sparse("causes", x.culprits);
}

void fields(auto& v, Is<Quote> auto& x) {
  v("text", x.text);
  v("column", x.column);
  v.sparse("length", x.length);
}

void fields(auto& v, Is<Note> auto& x) {
  v("at", x.at);
  v("text", x.text);
  v.sparse("quote", x.quote);
  v.sparse("topic", x.topic);
}

void fields(auto& v, Is<Table::Column> auto& x) {
  v("title", x.title);
  v("kind", x.kind);
}

void fields(auto& v, Is<Finding> auto& x) {
  v("severity", x.severity);
  v("at", x.at);
  v.sparse("quote", x.quote);
  v.sparse("rule", x.rule);
  v("resource", x.resource);
  v("archs", x.archs);
  v("module", x.module);
  v("mangled", x.mangled);
  v("headline", x.headline);
  v("summary", x.summary);
  v("columns", x.table.columns);
  v("rows", x.table.rows);
  v("notes", x.notes);
}

void fields(auto& v, Is<Gap> auto& x) {
  v("what", x.what);
  v("reason", x.reason);
}

void fields(auto& v, Is<TargetVerdict> auto& x) {
  v("target", x.target);
  v("verdict", x.verdict);
  v("summary", x.summary);
}

void fields(auto& v, Is<Report> auto& x) {
  v("target", x.target);
  v("verdict", x.verdict);
  v("complete", x.complete);
  v("config", x.config);
  v("declared_at", x.declared_at);
  v.or_empty("toolkit", x.toolkit);
  v.sparse("targets", x.targets);
  v("violations", x.violations);
  v("gaps", x.gaps);
  v.sparse("errors", x.errors);
  v("warnings", x.warnings);
  v("findings", x.findings);
  v("history", x.history);
  v("modules", x.modules);
  v.sparse("size", x.size);
  v.sparse("launches", x.launches);
  v.sparse("runs_from_ptx", x.runs_from_ptx);
  v.sparse("gauges", x.gauges);
}

}  // namespace cuda_budget::stored
