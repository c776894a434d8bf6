#include "probe/kernel_breakdown.hpp"

#include <algorithm>

#include "binary/device/cubin.hpp"
#include "binary/device/ptx.hpp"
#include "figures/analyse.hpp"
#include "lines/code_rows.hpp"
#include "lines/line_activity.hpp"
#include "lines/stack_rows.hpp"
#include "names/names.hpp"
#include "source/declarations.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// Each further function can mean another file to compile again, and the user is waiting.
constexpr std::size_t most_functions = 3;

std::vector<Share> largest_first(std::vector<Share> shares) {
  std::erase_if(shares, [](const Share& share) { return share.amount.value_or(0) == 0; });
  std::ranges::stable_sort(shares, std::greater{}, &Share::amount);
  return shares;
}

/// The first call of `callee` in `caller`, or else its first call through a pointer.
const Mention* call_of(const PtxBody& caller, const Share& callee) {
  const auto call = std::ranges::find_if(caller.calls, [&](const Mention& mention) {
    return callee.call == CallKind::direct ? readable(mention.mangled).name == callee.name
                                           : mention.mangled.empty();
  });
  return call == caller.calls.end() ? nullptr : &*call;
}

/// The functions in other sections that the code calls. A call through a register has no name.
Words callees_in(const AnalysedCode& analysed) {
  Words names;
  for (Index i = 0; i < analysed.code.instructions.size(); ++i) {
    const Call* call = analysed.flow.call_at(i);
    if (call != nullptr && call->routines.empty()) add_once(names, call->mangled);
  }
  return names;
}

/// The count that ptxas gave the function, which a link can still raise.
std::optional<Size> own_registers(const LinedFunction& function) {
  const Image image = read_cubin(function.cubin);
  const auto found = std::ranges::find(image.functions, function.id.mangled, &Function::mangled);
  return found != image.functions.end() ? found->registers : std::nullopt;
}

}  // namespace

KernelBreakdown::KernelBreakdown(LineFinder& finder, const VariableFinder& source,
                                 const Module& module, const Kernel& kernel)
    : finder_(&finder),
      source_(&source),
      module_(&module),
      kernel_(&kernel),
      owner_of_(owners_for(finder.measured().roots, finder.compile_of(kernel.origin.unit()))) {}

LinedFunction& KernelBreakdown::code_of(const Share& function) {
  return is_kernel(function) ? own_code() : finder_->find(id_of(*module_, function));
}

const AnalysedCode* KernelBreakdown::instructions_of(LinedFunction& function) {
  const AnalysedCode* analysed = finder_->instructions_of(function);
  if (!obstacle_) obstacle_ = function.obstacle;
  return analysed;
}

bool KernelBreakdown::is_self_contained() {
  return (module_->kind == ModuleKind::whole_program ||
          is_made_by_link(finder_->measured(), id_of(*module_, *kernel_))) &&
         !own_code().debug;
}

/// The calls along `path` are looked for only in the PTX of the kernel's own file.
FunctionContext KernelBreakdown::context_of(const LinedFunction& function,
                                            const std::vector<Share>& path) {
  FunctionContext context;
  context.is_kernel = function.id.mangled == kernel_->mangled;
  context.source = source_;
  if (!function.bodies.empty()) context.calls = function.bodies.front().calls;
  const std::vector<PtxBody>& bodies = own_code().bodies;
  for (std::size_t i = 0; i + 1 < path.size() && path[i].mangled != function.id.mangled; ++i) {
    const auto caller = std::ranges::find_if(
        bodies, [&](const PtxBody& body) { return readable(body.mangled).name == path[i].name; });
    const Mention* call = caller == bodies.end() ? nullptr : call_of(*caller, path[i + 1]);
    if (call == nullptr) break;
    context.called_at =
        i == 0 ? call->chain : called_from(call->chain, caller->mangled, context.called_at);
  }
  return context;
}

void KernelBreakdown::add_whole(const Share& function, Size amount, RowTally& tally) const {
  WhereRow row;
  row.amount = amount;
  row.kind = RowKind::rest;
  row.what = "in " + shortened(function.name);
  SourceChain chain;
  if (const auto& at = function.declared_at)
    chain.push_back({{finder_->measured().roots.absolute(*at).string(), at->line}, ""});
  tally.add(row, chain);
}

std::vector<WhereRow> KernelBreakdown::registers() {
  const std::vector<Share>& chain = kernel_->register_chain;
  LinedFunction& function = chain.empty() ? own_code() : code_of(chain.back());
  const AnalysedCode* analysed = instructions_of(function);
  if (analysed == nullptr || !kernel_->registers) return {};
  // Machine code calls printf and its like through a register, so only the PTX names them.
  if (!chain.empty() || is_among("", callees_in(*analysed))) finder_->with_ptx(own_code());
  const Size own =
      std::min(own_registers(function).value_or(*kernel_->registers), *kernel_->registers);
  std::vector<WhereRow> rows =
      register_rows(analysed->liveness, context_of(function, chain), own, owner_of_);
  if (!rows.empty() && own < *kernel_->registers) {
    WhereRow& rest = rows.emplace_back();
    rest.amount = *kernel_->registers - own;
    rest.kind = RowKind::rest;
    rest.what = "added by the link, for callees";
  }
  return rows;
}

std::vector<WhereRow> KernelBreakdown::spills() {
  const Size total = kernel_->spill_stores.value_or(0);
  if (total == 0) return {};
  RowTally tally(owner_of_);
  const std::vector<Share> functions = largest_first(kernel_->spill_functions);
  if (functions.empty() || is_self_contained()) {
    const AnalysedCode* analysed = instructions_of(own_code());
    if (analysed == nullptr) return {};
    add_spill_rows(analysed->liveness, context_of(own_code(), {}), tally);
  } else {
    for (std::size_t i = 0; i < functions.size(); ++i) {
      const Size end = tally.total() + functions[i].amount.value_or(0);
      const AnalysedCode* analysed =
          i < most_functions ? instructions_of(code_of(functions[i])) : nullptr;
      if (analysed != nullptr) {
        const std::vector<Share> path{as_share(*kernel_), functions[i]};
        add_spill_rows(analysed->liveness, context_of(code_of(functions[i]), path), tally);
      }
      if (tally.total() >= end) continue;
      // ptxas also counts a callee's saves of its caller's registers, and does not mark them.
      if (analysed != nullptr && !is_kernel(functions[i]) &&
          !toolkit_before(module_->toolkit, {12, 9})) {
        tally.add_rest(end - tally.total(),
                       shortened(functions[i].name) + " saving its caller's registers",
                       RowKind::call);
      } else {
        add_whole(functions[i], end - tally.total(), tally);
      }
    }
  }
  if (tally.total() == 0 || tally.total() > total) return {};
  tally.add_rest(total - tally.total(), "unattributed");
  return tally.rows();
}

void KernelBreakdown::add_frame(LinedFunction& function, Size bytes, RowTally& tally) {
  StackFrame frame{bytes, 0, function.bodies, context_of(function, kernel_->stack_path).called_at};
  frame.source = source_;
  if (!is_self_contained()) frame.bodies.resize(std::min<std::size_t>(frame.bodies.size(), 1));
  if (kernel_->spill_stores != 0) {
    if (const AnalysedCode* analysed = instructions_of(function))
      frame.spill_space = spill_space(analysed->code);
  }
  add_stack_rows(frame, tally);
}

bool KernelBreakdown::has_ptx(LinedFunction& function) {
  if (!finder_->with_ptx(function).bodies.empty()) return true;
  if (!obstacle_) obstacle_ = finder_->why_no_ptx(function);
  return false;
}

std::optional<Location> KernelBreakdown::call_through_pointer() {
  const std::vector<Share>& path = kernel_->stack_path;
  for (std::size_t i = path.size(); i-- > 1;) {
    if (path[i].call == CallKind::direct) continue;
    const std::vector<PtxBody>& bodies =
        finder_->with_ptx(is_self_contained() ? own_code() : code_of(path[i - 1])).bodies;
    const auto caller = std::ranges::find(bodies, path[i - 1].mangled, &PtxBody::mangled);
    const Mention* call = caller == bodies.end() ? nullptr : call_of(*caller, path[i]);
    if (call == nullptr || call->chain.empty()) break;
    return call->chain[leading_frame(call->chain, owner_of_)].at;
  }
  return std::nullopt;
}

std::vector<WhereRow> KernelBreakdown::stack() {
  const Size total = kernel_->stack.value_or(0);
  if (total == 0) return {};
  RowTally tally(owner_of_);
  const std::vector<Share> frames = largest_first(kernel_->stack_path);
  Size listed = 0;
  for (const Share& frame : frames) listed += frame.amount.value_or(0);
  if (frames.empty() || listed > total) {
    if (!has_ptx(own_code())) return {};
    add_frame(own_code(), total, tally);
    return tally.rows();
  }
  bool any_with_ptx = false;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (i < most_functions && has_ptx(code_of(frames[i]))) {
      add_frame(code_of(frames[i]), frames[i].amount.value_or(0), tally);
      any_with_ptx = true;
    } else {
      add_whole(frames[i], frames[i].amount.value_or(0), tally);
    }
  }
  tally.add_rest(total - listed, "unattributed");
  return any_with_ptx ? tally.rows() : std::vector<WhereRow>{};
}

std::vector<WhereRow> KernelBreakdown::own_rows(RowAdder add_rows, Size total,
                                                const std::string& rest) {
  const AnalysedCode* analysed = total > 0 ? instructions_of(own_code()) : nullptr;
  if (analysed == nullptr) return {};
  RowTally tally(owner_of_);
  add_rows(analysed->liveness, context_of(own_code(), {}), tally);
  if (tally.total() == 0 || tally.total() > total) return {};
  tally.add_rest(total - tally.total(), rest);
  return tally.rows();
}

std::vector<WhereRow> KernelBreakdown::code() {
  return own_rows(add_code_rows, kernel_->code.value_or(0), "padding");
}

std::vector<WhereRow> KernelBreakdown::literals() {
  return own_rows(add_literal_rows, kernel_->literals.value_or(0), "tables, gaps and callees");
}

std::vector<Share> KernelBreakdown::shared_variables_in_ptx() {
  const LinedFunction& function = own_code();
  if (!has_ptx(own_code())) return {};
  Unit unit;
  unit.images = {read_ptx(function.ptx->text, false)};
  const Module module = analyse(whole_program_source(unit, unit.images.front()));
  const auto twin =
      std::ranges::find(module.kernels, function.bodies.front().mangled, &Kernel::mangled);
  if (twin == module.kernels.end()) return {};
  std::vector<Share> variables = twin->shared_variables;
  const Compile* compile = finder_->compile_of(kernel_->origin.unit());
  if (compile == nullptr || variables.empty()) return variables;
  const auto declarations =
      find_declarations(finder_->preprocessed(*compile, module_->arch).value_or(""));
  for (Share& variable : variables) {
    if (const Declaration* found = only_declaration(declarations, variable.name, false)) {
      variable.declared_at = {resolve(found->at.file, compile->invocation.command.folder).string(),
                              found->at.line};
    }
  }
  return variables;
}

std::vector<WhereRow> KernelBreakdown::shared_memory() {
  const Size total = kernel_->shared.value_or(0);
  if (total == 0) return {};
  RowTally tally(owner_of_);
  for (const Share& variable :
       kernel_->shared_variables.empty() ? shared_variables_in_ptx() : kernel_->shared_variables) {
    WhereRow row;
    row.amount = variable.amount.value_or(0);
    row.kind = RowKind::shared_variable;
    row.what = shortened(variable.name);
    SourceChain chain;
    if (const auto& at = variable.declared_at)
      chain.push_back({{finder_->measured().roots.absolute(*at).string(), at->line}, ""});
    tally.add(row, chain);
  }
  if (tally.total() > total) return {};
  // Spill space takes at least a word for each thread of a warp, so less than that is padding.
  const Size rest = total - tally.total();
  const bool spill_space =
      rest >= 4 * hardware::warp && is_self_contained() &&
      std::ranges::any_of(finder_->with_ptx(own_code()).bodies,
                          [](const PtxBody& body) { return body.spills_to_shared.has_value(); });
  if (spill_space) {
    tally.add_rest(rest, "spilled registers", RowKind::spill_space);
  } else if (tally.total() > 0) {
    tally.add_rest(rest, "padding and gaps");
  }
  return tally.rows();
}

void KernelBreakdown::add_activity(LinedFunction& function, const AnalysedCode& analysed,
                                   LineTally& tally) {
  FunctionContext context;
  context.is_kernel = function.id.mangled == kernel_->mangled;
  tally.add_instructions(analysed.flow, context);
  tally.add_live_registers(analysed.liveness);
  // A read at an offset that is known only at run time names its variable only in the PTX.
  if (function.bodies.empty() &&
      !tally.add_constants(analysed.flow, read_cubin(function.cubin).variables)) {
    finder_->with_ptx(function);
  }
  for (const PtxBody& body : function.bodies) tally.add_constants(body);
}

SourceProfile KernelBreakdown::profile(CalleeFiles callees) {
  constexpr std::size_t most_sections = 16;
  const auto may_read = [&](const FunctionId& function) {
    return callees == CalleeFiles::all || finder_->has_seen(*module_, function.unit);
  };
  const auto may_follow = [&](const std::vector<Share>& functions) {
    return std::ranges::all_of(functions, [&](const Share& function) {
      return is_kernel(function) || may_read(id_of(*module_, function));
    });
  };
  SourceProfile profile;
  if (may_follow(kernel_->register_chain)) profile.registers = registers();
  if (may_follow(kernel_->spill_functions)) profile.spills = spills();
  if (may_follow(kernel_->stack_path)) profile.stack = stack();
  LineTally tally(owner_of_);
  std::vector<LinedFunction*> functions{&own_code()};
  Words seen{"", kernel_->mangled};
  for (std::size_t i = 0; i < functions.size(); ++i) {
    const AnalysedCode* analysed = instructions_of(*functions[i]);
    if (analysed == nullptr) continue;
    add_activity(*functions[i], *analysed, tally);
    for (const std::string& name : callees_in(*analysed)) {
      if (is_among(name, seen) || is_toolkit_name(name) || functions.size() == most_sections)
        continue;
      seen.push_back(name);
      if (const auto callee = find_callee(finder_->measured(), functions[i]->id, name);
          callee && may_read(*callee))
        functions.push_back(&finder_->find(*callee));
    }
  }
  tally.add_rows(profile.registers, &LineActivity::registers);
  tally.add_rows(profile.spills, &LineActivity::spill_stores);
  tally.add_rows(profile.stack, &LineActivity::stack);
  profile.lines = tally.lines();
  profile.obstacle = obstacle_;
  const bool lacks_rows = profile.registers.empty() ||
                          (profile.spills.empty() && kernel_->spill_stores > 0U) ||
                          (profile.stack.empty() && kernel_->stack > 0U);
  if (lacks_rows && !obstacle_ && callees == CalleeFiles::all)
    profile.obstacle = Obstacle::not_traced;
  return profile;
}

}  // namespace cuda_budget
