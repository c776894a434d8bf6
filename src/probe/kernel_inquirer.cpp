#include "probe/kernel_inquirer.hpp"

#include <algorithm>

#include "figures/kernels.hpp"
#include "names/names.hpp"
#include "probe/fix_finder.hpp"
#include "source/lambdas.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

/// A probe that goes wrong must cost the user only an explanation, never the verdict.
template <class Work>
void with_errors_as_obstacle(std::optional<Obstacle>& obstacle, Work work) {
  try {
    work();
  } catch (const std::exception& error) {
    trace("a kernel goes without its lines: {}", error.what());
    obstacle = Obstacle::tool_failed;
  }
}

const Kernel* same_kernel_in(const Module& module, const Kernel& kernel) {
  const auto found = std::ranges::find_if(module.kernels, [&](const Kernel& other) {
    return other.mangled == kernel.mangled && other.origin.unit() == kernel.origin.unit();
  });
  return found == module.kernels.end() ? nullptr : &*found;
}

}  // namespace

bool KernelInquirer::is_at_hand(const Case& subject) const {
  return !finder_.ran_out_of_time() &&
         finder_.has_seen(*subject.module, subject.kernel->origin.unit());
}

std::vector<WhereRow> KernelInquirer::finished(const std::vector<WhereRow>& rows) {
  std::vector<WhereRow> kept = largest_rows(rows, most_shares);
  for (WhereRow& row : kept) files_.finish(row);
  return kept;
}

void KernelInquirer::break_down(const Case& subject) {
  Inquiry& inquiry = inquiry_of(subject);
  with_errors_as_obstacle(inquiry.obstacle, [&] {
    break_down(subject, with_lines(*subject.kernel, *evidence_), inquiry);
  });
}

void KernelInquirer::break_down(const Case& subject, const Kernel& kernel, Inquiry& inquiry) {
  const Violation& violation = *subject.violation;
  const Resource resource = resource_behind(violation);
  if (resource == Resource::params) look_for_lambda(subject, inquiry);
  KernelBreakdown breakdown(finder_, *subject.module, kernel);
  if (violation.breach == Breach::unbounded) {
    if (const auto call = breakdown.call_through_pointer())
      inquiry.pointer_call_at = files_.stored(*call);
    return;
  }
  static const std::map<Resource, std::vector<WhereRow> (KernelBreakdown::*)()> row_finders = {
      {Resource::regs, &KernelBreakdown::registers},
      {Resource::spills, &KernelBreakdown::spills},
      {Resource::stack, &KernelBreakdown::stack},
      {Resource::smem, &KernelBreakdown::shared_memory},
  };
  const auto rows = row_finders.find(resource);
  if (rows != row_finders.end()) inquiry.where = finished((breakdown.*rows->second)());
  inquiry.obstacle = breakdown.obstacle();
  // Shared memory has a table of its variables, which needs no lines.
  if (rows != row_finders.end() && resource != Resource::smem && inquiry.where.empty() &&
      !inquiry.obstacle && figure_of(kernel, resource).value > 0U)
    inquiry.obstacle = Obstacle::not_traced;
  const bool has_spill_space =
      std::ranges::count(inquiry.where, RowKind::spill_space, &WhereRow::kind) != 0;
  const bool bears_on_code = resource == Resource::smem
                                 ? has_spill_space
                                 : rows != row_finders.end() ||
                                       resource == Resource::perf_warnings ||
                                       violation.limited_by == Limiter::launch_bounds;
  if (bears_on_code) read_code(breakdown, kernel, inquiry);
}

void KernelInquirer::read_code(KernelBreakdown& breakdown, const Kernel& kernel, Inquiry& inquiry) {
  const LinedFunction& code = finder_.with_ptx(breakdown.own_code());
  inquiry.debug = code.debug || (code.command != nullptr &&
                                 finder_.optimising_change(*code.command, code.id.module->arch));
  inquiry.outside_lto = code.id.module->kind == ModuleKind::lto &&
                        code.id.module->compiler == Compiler::nvcc &&
                        !is_made_by_link(finder_.measured(), code.id);
  inquiry.defined_at = kernel.declared_at;
  if (code.bodies.empty()) {
    if (!inquiry.obstacle) inquiry.obstacle = finder_.why_no_ptx(code);
    return;
  }
  const PtxBody& own = code.bodies.front();
  inquiry.attributes = own.attributes;
  inquiry.in_library = !own.starts_at || breakdown.owner_of()(own.starts_at->file) != Owner::user;
  if (!inquiry.defined_at && own.starts_at) inquiry.defined_at = files_.stored(*own.starts_at);
  const auto first_line =
      [&](std::optional<SourceChain> PtxBody::* feature) -> std::optional<Location> {
    for (const PtxBody& body : code.bodies) {
      const SourceChain chain = (body.*feature).value_or(SourceChain{});
      if (!chain.empty())
        return files_.stored(chain[leading_frame(chain, breakdown.owner_of())].at);
    }
    return std::nullopt;
  };
  inquiry.spills_to_shared = first_line(&PtxBody::spills_to_shared);
  inquiry.setmaxnreg_at = first_line(&PtxBody::setmaxnreg);
  inquiry.wgmma_at = first_line(&PtxBody::wgmma);
}

void KernelInquirer::look_for_lambda(const Case& subject, Inquiry& inquiry) {
  const std::string type = largest_argument_type(*subject.kernel).value_or("");
  const Compile* compile =
      mentions_lambda(type) ? finder_.compile_of(subject.kernel->origin.unit()) : nullptr;
  if (compile == nullptr) return;
  const auto at =
      find_lambda(finder_.preprocessed(*compile, subject.module->arch).value_or(""), type);
  if (at)
    inquiry.lambda_at =
        files_.stored({resolve(at->file, compile->invocation.command.folder).string(), at->line});
}

void KernelInquirer::try_fixes(const Cause& cause, const std::vector<Rule>& rules) {
  const Case& lead = cause.lead();
  Inquiry& inquiry = inquiry_of(lead);
  std::vector<KernelBuild> builds{{Referee(lead, rules), &inquiry}};
  std::vector<Arch> archs{lead.module->arch};
  for (const Module& module : finder_.measured().modules) {
    const Kernel* kernel = same_kernel_in(module, *lead.kernel);
    if (kernel == nullptr || module.code != Code::machine || is_among(module.arch, archs)) continue;
    archs.push_back(module.arch);
    const auto failed = std::ranges::find(cause.cases, kernel, &Case::kernel);
    builds.push_back(failed == cause.cases.end()
                         ? KernelBuild{Referee({nullptr, &module, kernel}, rules)}
                         : KernelBuild{Referee(*failed, rules), &inquiry_of(*failed)});
  }
  with_errors_as_obstacle(inquiry.obstacle, [&] { find_fixes(finder_, builds); });
}

SourceProfile KernelInquirer::profile_of(const Module& module, const Kernel& kernel) {
  SourceProfile whole;
  with_errors_as_obstacle(whole.obstacle, [&] {
    const Kernel located = with_lines(kernel, *evidence_);
    whole = KernelBreakdown(finder_, module, located).everything();
  });
  for (auto* rows : {&whole.registers, &whole.spills, &whole.stack}) *rows = finished(*rows);
  for (LineActivity& line : whole.lines) {
    line.text = files_.text_of(line.at);
    line.at = files_.stored(line.at);
  }
  return whole;
}

}  // namespace cuda_budget
