// The stored names of rows, fixes, source lines and performance warnings. stored/fields.hpp says
// how these lists work.
#pragma once

#include <string_view>

#include "model/launch.hpp"
#include "model/perf_warning.hpp"
#include "model/violation.hpp"
#include "model/where.hpp"
#include "stored/fields.hpp"

namespace cuda_budget {

// clang-format off
constexpr std::string_view name_of(RowKind value) {
  switch (value) {
    case RowKind::values: return "values";
    case RowKind::call: return "call";
    case RowKind::indexed: return "indexed";
    case RowKind::address_taken: return "address-taken";
    case RowKind::variable: return "variable";
    case RowKind::argument_copy: return "argument-copy";
    case RowKind::printf_buffer: return "printf-buffer";
    case RowKind::maths: return "maths";
    case RowKind::spill_space: return "spill-space";
    case RowKind::shared_variable: return "shared-variable";
    case RowKind::rest: return "rest";
    case RowKind::launch: return "launch";
  }
  return {};
}

constexpr std::string_view name_of(FixKind value) {
  switch (value) {
    case FixKind::attribute: return "attribute";
    case FixKind::argument: return "argument";
    case FixKind::flag: return "flag";
    case FixKind::without_flag: return "without-flag";
    case FixKind::lto: return "lto";
    case FixKind::edit: return "edit";
  }
  return {};
}

constexpr std::string_view name_of(Effect value) {
  switch (value) {
    case Effect::same: return "same";
    case Effect::assumes: return "assumes";
    case Effect::changes_results: return "changes-results";
  }
  return {};
}

constexpr std::string_view name_of(Obstacle value) {
  switch (value) {
    case Obstacle::no_command: return "no-command";
    case Obstacle::other_code: return "other-code";
    case Obstacle::tool_failed: return "tool-failed";
    case Obstacle::out_of_time: return "out-of-time";
    case Obstacle::no_disassembler: return "no-disassembler";
    case Obstacle::other_disassembler: return "other-disassembler";
    case Obstacle::probes_off: return "lto-forbidden";
    case Obstacle::not_trusted: return "not-trusted";
    case Obstacle::toolkit_code: return "toolkit-code";
    case Obstacle::not_traced: return "not-traced";
  }
  return {};
}

constexpr std::string_view name_of(PerfWarningKind value) {
  switch (value) {
    case PerfWarningKind::setmaxnreg_ignored: return "setmaxnreg-ignored";
    case PerfWarningKind::wgmma_serialised: return "wgmma-serialised";
    case PerfWarningKind::launch_bound_ignored: return "launch-bound-ignored";
    case PerfWarningKind::register_cap_ignored: return "register-cap-ignored";
    case PerfWarningKind::other: return "other";
  }
  return {};
}

constexpr std::string_view name_of(CulpritKind value) {
  switch (value) {
    case CulpritKind::commit: return "commit";
    case CulpritKind::uncommitted: return "uncommitted";
    case CulpritKind::flag: return "flag";
    case CulpritKind::toolkit: return "toolkit";
  }
  return {};
}

constexpr std::string_view name_of(LaunchFault value) {
  switch (value) {
    case LaunchFault::block_shape: return "block-shape";
    case LaunchFault::grid_shape: return "grid-shape";
    case LaunchFault::launch_bound: return "launch-bound";
    case LaunchFault::required_block: return "required-block";
    case LaunchFault::registers: return "registers";
    case LaunchFault::shared_limit: return "shared-limit";
    case LaunchFault::no_opt_in: return "no-opt-in";
    case LaunchFault::small_opt_in: return "small-opt-in";
    case LaunchFault::no_clusters: return "no-clusters";
    case LaunchFault::cluster_size: return "cluster-size";
    case LaunchFault::no_cluster_opt_in: return "no-cluster-opt-in";
    case LaunchFault::other_cluster: return "other-cluster";
    case LaunchFault::cluster_grid: return "cluster-grid";
    case LaunchFault::overdrawn: return "overdrawn";
  }
  return {};
}

constexpr std::string_view name_of(Excuse value) {
  switch (value) {
    case Excuse::none: return "none";
    case Excuse::other_arch: return "other-arch";
    case Excuse::chosen_by_gpu: return "chosen-by-gpu";
  }
  return {};
}

constexpr std::string_view name_of(Topic value) {
  switch (value) {
    case Topic::other: return "other";
    case Topic::fix: return "fix";
    case Topic::cause: return "cause";
  }
  return {};
}

// clang-format on

namespace stored {

void fields(auto& v, Is<WhereRow> auto& x) {
  v("amount", x.amount);
  v("at", x.at);
  v.sparse("kind", x.kind);
  v.sparse("what", x.what);
  v.sparse("functions", x.functions);
  v.sparse("inside", x.inside);
  v.sparse("held_across", x.held_across);
  v.sparse("held_at", x.held_at);
  v.sparse("because_at", x.because_at);
  v.sparse("argument", x.argument);
  v.sparse("text", x.text);
  v.sparse("variable", x.variable);
  v.sparse("extents", x.extents);
  v.sparse("declared_at", x.declared_at);
  v.sparse("inlined", x.inlined);
  v.sparse("copies", x.copies);
  v.sparse("unrolled", x.unrolled);
  v.sparse("role", x.role);
  v.sparse("before", x.before);
}

void fields(auto& v, Is<Culprit> auto& x) {
  v("kind", x.kind);
  v("step", x.step);
  v.sparse("commit", x.commit);
  v.sparse("subject", x.subject);
  v("at", x.at);
  v("before", x.before);
  v("after", x.after);
  v.sparse("alone", x.alone);
  v.sparse("adds_kernel", x.adds_kernel);
  v.sparse("removed", x.removed);
  v.sparse("added", x.added);
}

void fields(auto& v, Is<Launch> auto& x) {
  v("function", x.function);
  v("grid", x.grid);
  v("block", x.block);
  v("dynamic_shared", x.dynamic_shared);
  v("occupancy", x.occupancy);
  v("resident_blocks", x.resident_blocks);
  v.sparse("cluster", x.cluster);
  v.sparse("cooperative", x.is_cooperative);
  v.sparse("opt_in", x.opt_ins.dynamic_shared);
  v.sparse("fault", x.fault);
  v.sparse("excuse", x.excuse);
}

void fields(auto& v, Is<WarpRole> auto& x) {
  v("registers", x.registers);
  v("warpgroups", x.warpgroups);
}

void fields(auto& v, Is<LaunchCount> auto& x) {
  v("found", x.found);
  v("read", x.read);
}

void fields(auto& v, Is<Price> auto& x) {
  v("registers", x.registers);
  v("spill_stores", x.spill_stores);
  v("stack", x.stack);
  v("max_threads_per_block", x.max_threads_per_block);
  v("occupancy", x.occupancy);
  v.sparse("code", x.code);
  v.sparse("shared", x.shared);
}

void fields(auto& v, Is<Fix> auto& x) {
  v("change", x.change);
  v("kind", x.kind);
  v("at", x.at);
  v.sparse("argument", x.argument);
  v.sparse("patch", x.patch);
  v.sparse("effect", x.effect);
  v.sparse("conditions", x.conditions);
  fields(v, x.after);
  v.sparse("before", x.before);
  v.sparse("constant", x.constant);
  v.sparse("trade", x.is_trade);
  v.sparse("judged_alone", x.judged_alone);
  v.sparse("estimated", x.estimated);
  v.sparse("breaks", x.breaks);
  v.sparse("archs", x.archs);
}

void fields(auto& v, Is<LineActivity::Accesses> auto& x) {
  v("space", x.space);
  v.sparse("loads", x.loads);
  v.sparse("stores", x.stores);
  v.sparse("atomics", x.atomics);
}

void fields(auto& v, Is<LineActivity> auto& x) {
  v("at", x.at);
  v.sparse("function", x.function);
  v.sparse("live", x.live);
  v.sparse("registers", x.registers);
  v.sparse("spill_stores", x.spill_stores);
  v.sparse("stack", x.stack);
  v.sparse("constants", x.constants);
  v.sparse("memory", x.memory);
  v.sparse("double_precision", x.double_precision);
  v.sparse("indent", x.indent);
  v.sparse("text", x.text);
}

void fields(auto& v, Is<SourceProfile> auto& x) {
  v("registers", x.registers);
  v("spills", x.spills);
  v("stack", x.stack);
  v("lines", x.lines);
  v.sparse("obstacle", x.obstacle);
}

void fields(auto& v, Is<PerfWarning> auto& x) {
  v("kind", x.kind);
  v("text", x.text);
  v("function", x.function);
}

}  // namespace stored
}  // namespace cuda_budget
