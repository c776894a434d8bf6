#include "probe/kernel_inquirer.hpp"

#include <algorithm>

#include "figures/kernels.hpp"
#include "lines/causes.hpp"
#include "lines/line_activity.hpp"
#include "names/names.hpp"
#include "probe/fixes/bank_fixes.hpp"
#include "probe/fixes/edit_search.hpp"
#include "probe/fixes/fix_finder.hpp"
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

void add_instructions(const ControlFlow& flow, const OwnerOf& owner_of, EditScope& scope) {
  const std::vector<SourceChain> call_sites = routine_call_sites(flow);
  for (Index i = 0; i < flow.code().instructions.size(); ++i) {
    const SourceChain chain = chain_in_section(flow, call_sites, i);
    ++scope.instructions;
    for (const SourceFrame& frame : chain) ++scope.lines[frame.at].instructions;
    if (!chain.empty() && is_double_precision(flow.code().instructions[i]))
      ++scope.lines[chain[leading_frame(chain, owner_of)].at].doubles;
  }
}

void add_shares(const std::vector<WhereRow>& rows, const Roots& roots, EditScope& scope) {
  const auto use_at = [&](const Location& at) -> LineUse& {
    return scope.lines[{roots.absolute(at).string(), at.line}];
  };
  double total = 0;
  for (const WhereRow& row : rows) total += static_cast<double>(row.amount);
  for (const WhereRow& row : rows) {
    const double share = static_cast<double>(row.amount) / total;
    for (const Location& at : row.at) {
      use_at(at).share += share;
      if (row.unrolled) use_at(at).unrolled_share += share;
    }
    if (row.kind == RowKind::indexed)
      use_at(row.because_at.value_or(Location{})).indexing_share += share;
  }
}

const std::map<Resource, std::vector<WhereRow> (KernelBreakdown::*)()>& row_finders() {
  static const std::map<Resource, std::vector<WhereRow> (KernelBreakdown::*)()> finders = {
      {Resource::regs, &KernelBreakdown::registers},
      {Resource::spills, &KernelBreakdown::spills},
      {Resource::stack, &KernelBreakdown::stack},
      {Resource::smem, &KernelBreakdown::shared_memory},
      {Resource::code, &KernelBreakdown::code},
      {Resource::literals, &KernelBreakdown::literals},
  };
  return finders;
}

std::vector<WhereRow> finished(const std::vector<WhereRow>& rows, Resource resource,
                               SourceFiles& files, std::size_t most = most_shares) {
  std::vector<WhereRow> kept;
  for (const auto& [role, own] : rows_by_role(rows)) {
    for (WhereRow& row : largest_rows(
             gathered_by_cause(own, resource == Resource::regs ? 1 : 4, files.variables()), most))
      kept.emplace_back(std::move(row)).role = role;
  }
  if (resource != Resource::regs)
    std::ranges::stable_sort(kept, std::greater{},
                             [](const WhereRow& row) { return row.role > 0 ? row.amount : 0; });
  for (WhereRow& row : kept) files.finish(row);
  return kept;
}

/// Lists the hunks of each step by how near they are to the kernel's own lines. The far ones are
/// often there only so that the near ones compile.
void put_nearest_first(std::vector<Culprit>& culprits, const std::vector<WhereRow>& rows) {
  std::ranges::stable_sort(culprits, {}, [&](const Culprit& culprit) {
    const Location start = culprit.at.value_or(Location{});
    const Size first = start.line.value_or(0);
    const Size last = first + static_cast<Size>(std::ranges::count(culprit.added, '\n'));
    Size nearest = ~Size{0};
    for (const WhereRow& row : rows) {
      for (const Location& at : row.at) {
        const Size line = at.line.value_or(0);
        if (at.file == start.file)
          nearest = std::min(nearest, line < first ? first - line : line - std::min(line, last));
      }
    }
    return std::pair(culprit.step, nearest);
  });
}

Past past_of(const Violation& violation, const Criteria& criteria, const std::string& since) {
  Past past{criteria.last_pass ? &*criteria.last_pass : nullptr, nullptr, {}, since};
  for (const Rule& rule : criteria.rules) {
    const auto baseline = criteria.baselines.read.find(rule.baseline.value_or(Path()));
    if (baseline == criteria.baselines.read.end()) continue;
    if (past.baseline != nullptr && rule.at != violation.rule) continue;
    past.baseline = &baseline->second;
    past.baseline_file = baseline->first;
  }
  return past;
}

}  // namespace

bool KernelInquirer::is_at_hand(const Case& subject) const {
  return !finder_.ran_out_of_time() &&
         finder_.has_seen(*subject.module, subject.kernel->origin.unit());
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
  KernelBreakdown breakdown(finder_, files_.variables(), *subject.module, kernel);
  if (violation.breach == Breach::unbounded) {
    if (const auto call = breakdown.call_through_pointer())
      inquiry.pointer_call_at = files_.stored(*call);
    return;
  }
  const auto rows = row_finders().find(resource);
  if (rows != row_finders().end())
    inquiry.where = finished((breakdown.*rows->second)(), resource, files_);
  inquiry.obstacle = breakdown.obstacle();
  // Shared memory and literals have tables of their own, which need no lines.
  if (rows != row_finders().end() && resource != Resource::smem && resource != Resource::literals &&
      inquiry.where.empty() && !inquiry.obstacle && figure_of(kernel, resource).value > 0U)
    inquiry.obstacle = Obstacle::not_traced;
  const bool has_spill_space =
      std::ranges::count(inquiry.where, RowKind::spill_space, &WhereRow::kind) != 0;
  const bool bears_on_code = resource == Resource::smem
                                 ? has_spill_space
                                 : rows != row_finders().end() ||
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

/// A failing build may take three compiles of the file and 5 s. One of those is left for the last
/// trial.
bool KernelInquirer::has_time(std::size_t archs) const {
  const auto compile = finder_.experiments().longest_batch();
  return is_wide_ || std::chrono::steady_clock::now() - started_ + compile <=
                         std::chrono::seconds(5) + (3 * static_cast<int>(archs) - 1) * compile;
}

/// It adds to `units` the file of a callee that sets the figure.
EditScope KernelInquirer::scope_of(const Case& subject, std::vector<UnitKey>& units) {
  const Kernel& kernel = *subject.kernel;
  const Resource resource = resource_behind(*subject.violation);
  KernelBreakdown breakdown(finder_, files_.variables(), *subject.module, kernel);
  EditScope scope;
  scope.resource = resource;
  std::vector<LinedFunction*> functions{&breakdown.own_code()};
  const auto add_callee = [&](const std::string& name) {
    const std::string plain = without_template_arguments(name);
    if (name != kernel.name) scope.called.insert(plain.substr(plain.rfind(':') + 1));
  };
  const std::vector<Share>& shares = shares_of(kernel, resource);
  for (const Share& share : shares) add_callee(share.name);
  if (const auto largest = std::ranges::max_element(shares, {}, &Share::amount);
      largest != shares.end() && subject.module->kind == ModuleKind::rdc) {
    const Share& callee = resource == Resource::regs ? shares.back() : *largest;
    if (const FunctionId id = id_of(*subject.module, callee);
        callee.mangled != kernel.mangled && finder_.compile_of(id.unit) != nullptr) {
      functions.push_back(&finder_.find(id));
      if (!is_among(id.unit, units)) units.push_back(id.unit);
    }
  }
  for (LinedFunction* function : functions) {
    const AnalysedCode* analysed = finder_.instructions_of(*function);
    if (analysed == nullptr) continue;
    for (const Routine& routine : std::span(analysed->code.routines).subspan(1))
      add_callee(readable(routine.mangled()).name);
    add_instructions(analysed->flow, breakdown.owner_of(), scope);
  }
  add_shares(inquiry_of(subject).where, finder_.measured().roots, scope);
  for (const auto& [at, use] : scope.lines) {
    const Outline* file =
        files_.is_editable(at.file) && breakdown.owner_of()(at.file) == Owner::user
            ? files_.outline_of(at.file)
            : nullptr;
    if (file != nullptr && !is_among(file, scope.files)) scope.files.push_back(file);
  }
  if (const Compile* compile = finder_.compile_of(kernel.origin.unit())) {
    scope.fast_math_flag = toolchain_of(compile->invocation).compiler == Compiler::clang
                               ? "-ffast-math"
                               : "--use_fast_math";
    scope.has_fast_math =
        std::ranges::any_of(compile->invocation.flags, [](const std::string& flag) {
          return flag.ends_with("-use_fast_math") || flag == "-ffast-math";
        });
  }
  return scope;
}

void KernelInquirer::try_bank_fix(const Cause& cause) {
  with_errors_as_obstacle(inquiry_of(cause.lead()).obstacle, [&] {
    find_bank_fix(cause, finder_.measured(), reach_, files_, *evidence_);
  });
}

void KernelInquirer::try_fixes(const Cause& cause, const Case& lead) {
  const std::vector<Rule>& rules = criteria_->rules;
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
  FixSubject subject{std::move(builds), {}, {lead.kernel->origin.unit()}};
  for (const Case& other : cause.cases) {
    if (other.kernel != nullptr && other.kernel->mangled != lead.kernel->mangled)
      subject.likewise.push_back({Referee(other, rules), &inquiry_of(other)});
  }
  for (const KernelBuild& build : subject.builds) {
    if (build.inquiry != nullptr) build.inquiry->was_searched = is_wide_;
  }
  with_errors_as_obstacle(inquiry.obstacle, [&] {
    const SearchLimits limits{is_wide_, [&] { return has_time(archs.size()); }};
    // Unoptimised code has one cause, and no edit would change it.
    const bool may_edit = !inquiry.debug && !inquiry.where.empty() &&
                          resource_behind(*lead.violation) != Resource::smem;
    inquiry.lacked_time = may_edit && !limits.has_time();
    const EditScope scope =
        may_edit && !inquiry.lacked_time ? scope_of(lead, subject.units) : EditScope{};
    // The kernels of a small module have all been built already.
    FixTrials trials(finder_, reach_, std::move(subject), [&] {
      return limits.has_time() || (finder_.measured().modules.size() == archs.size() &&
                                   lead.module->kernels.size() == 1);
    });
    const auto goes_on = [&] { return inquiry.fixes.empty() || limits.has_time(); };
    // The likeliest fix for a copied argument is an attribute.
    const bool is_attribute_first = !inquiry.where.empty() && inquiry.where.front().argument;
    if (is_attribute_first) try_bounds_and_flags(trials);
    if (scope.instructions > 0 && goes_on()) search_edits(trials, scope, limits);
    if (!is_attribute_first && goes_on()) try_bounds_and_flags(trials);
  });
}

void KernelInquirer::find_culprits(const Case& subject, bool is_alone, const Search& search) {
  Blamer& blamer = blamer_ ? *blamer_
                           : blamer_.emplace(finder_.experiments(), *probes_,
                                             search.blame.value_or(Blamer::Effort::quick));
  const Referee referee(subject, criteria_->rules);
  Blame& blame = inquiry_of(subject).blame.emplace(
      blamer.blame({&finder_.measured(), subject.violation, subject.module, subject.kernel,
                    [&](const Kernel& version) { return referee.amount_of(version); }, is_alone},
                   past_of(*subject.violation, *criteria_, search.since)));
  put_nearest_first(blame.culprits, inquiry_of(subject).where);
  std::optional<Obstacle> ignored;
  with_errors_as_obstacle(ignored, [&] { add_earlier_amounts(subject, blame); });
}

void KernelInquirer::add_earlier_amounts(const Case& subject, const Blame& blame) {
  std::vector<WhereRow>& rows = inquiry_of(subject).where;
  const Resource resource = resource_behind(*subject.violation);
  if (!blame.earlier_kernel || rows.empty()) return;
  Kernel kernel = *blame.earlier_kernel;
  kernel.origin = subject.kernel->origin;
  LineFinder finder(finder_.measured(), *probes_, &blame.earlier);
  SourceFiles files(finder_.measured(), blame.earlier.files);
  KernelBreakdown breakdown(finder, files.variables(), *subject.module, kernel);
  const std::vector<WhereRow> earlier =
      finished((breakdown.*row_finders().at(resource))(), resource, files, ~std::size_t{0});
  if (!earlier.empty() || figure_of(kernel, resource).value == 0U)
    add_amounts_before(rows, earlier);
}

void KernelInquirer::annotate_source(const Case& subject) {
  const auto inquiry = evidence_->inquiries.find(inquiry_key(*subject.violation));
  if (subject.kernel == nullptr || inquiry == evidence_->inquiries.end() ||
      inquiry->second.where.empty() || !is_at_hand(subject))
    return;
  const std::pair key(subject.module->id, key_of(*subject.kernel));
  if (evidence_->profiles.contains(key)) return;
  SourceProfile profile = profile_of(*subject.module, *subject.kernel, CalleeFiles::at_hand);
  if (!profile.lines.empty()) evidence_->profiles[key] = std::move(profile);
}

SourceProfile KernelInquirer::profile_of(const Module& module, const Kernel& kernel,
                                         CalleeFiles callees) {
  SourceProfile whole;
  const Kernel located = with_lines(kernel, *evidence_);
  with_errors_as_obstacle(whole.obstacle, [&] {
    whole = KernelBreakdown(finder_, files_.variables(), module, located).profile(callees);
  });
  whole.registers = finished(whole.registers, Resource::regs, files_);
  whole.spills = finished(whole.spills, Resource::spills, files_);
  whole.stack = finished(whole.stack, Resource::stack, files_);
  const auto show = [&](const std::optional<Location>& declared_at) {
    if (!declared_at || !declared_at->line || whole.lines.empty()) return;
    const Location at{finder_.measured().roots.absolute(*declared_at).string(), declared_at->line};
    const auto next = std::ranges::lower_bound(whole.lines, at, {}, &LineActivity::at);
    if ((next == whole.lines.end() || next->at != at) && files_.line_at(at))
      whole.lines.emplace(next)->at = at;
  };
  show(located.declared_at);
  for (const auto* rows : {&whole.registers, &whole.spills, &whole.stack}) {
    for (const WhereRow& row : *rows) show(row.declared_at);
  }
  whole.lines = with_source(whole.lines, [&](const Location& at) { return files_.line_at(at); });
  for (LineActivity& line : whole.lines) line.at = files_.stored(line.at);
  return whole;
}

}  // namespace cuda_budget
