#include "blame/meter.hpp"

#include <algorithm>

#include "compare/diff.hpp"
#include "compare/size_diff.hpp"
#include "compiler/log_reader.hpp"
#include "experiment/compile_jobs.hpp"
#include "experiment/stored_size.hpp"
#include "source/tokens.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

std::vector<UnitKey> units_behind(const Regression& regression) {
  std::set<UnitKey> units;
  const Resource resource = regression.violation->resource;
  if (const Kernel* kernel = regression.kernel) {
    units.insert(kernel->origin.unit());
    for (const Share& share :
         shares_of(*kernel, info(resource).at_least ? Resource::regs : resource))
      units.insert({share.object, share.source});
  } else {
    for (const Symbol& symbol : bank_of(*regression.module, resource).symbols)
      units.insert(symbol.origin.unit());
  }
  return {units.begin(), units.end()};
}

/// An older version of a kernel may have had another name, or other arguments.
const Kernel* earlier_self(const Kernel& kernel, const Module& built, const ExperimentResult& old) {
  if (const Kernel* same = old.version_of(kernel)) return same;
  std::vector<Module> sides(2);
  const auto add_unmatched = [](const Module& from, const Module& other, Module& side) {
    for (const Kernel& each : from.kernels) {
      if (std::ranges::find(other.kernels, each.mangled, &Kernel::mangled) != other.kernels.end())
        continue;
      side.kernels.emplace_back(each).origin = {};
    }
  };
  add_unmatched(old.module, built, sides[0]);
  add_unmatched(built, old.module, sides[1]);
  const Snapshot before = snapshot_of({sides[0]}, built.toolkit);
  const Snapshot after = snapshot_of({sides[1]}, built.toolkit);
  for (const KernelPair& pair : match(before, after).kernels) {
    if (pair.before != nullptr && pair.after != nullptr && pair.after->mangled == kernel.mangled)
      return &*std::ranges::find(old.module.kernels, pair.before->mangled, &Kernel::mangled);
  }
  return nullptr;
}

}  // namespace

Meter::Meter(const Regression& regression, ExperimentRunner& experiments, ProbeRunner& probes)
    : regression_(regression), experiments_(&experiments), probes_(&probes) {
  const Measured& measured = *regression.measured;
  if (regression.module != nullptr) {
    today_ = reading_of(regression.kernel, *regression.module);
    add_sources(units_behind(regression));
  } else if (measured.ledger && measured.size) {
    today_ = {Reading::Kind::amount,
              static_cast<double>(size_snapshot_of(measured.size).value_or(SizeSnapshot{}).stored)};
    for (const StoredUnit& unit : measured.ledger->units) {
      const std::optional<Compile>& compile = unit.compile;
      if (compile && compile->invocation.is_cuda() && !compile->invocation.barred &&
          !unit.is_link_result && !unit.images.empty())
        sources_.push_back({{{}, measured.roots.stored(compile->source)}, &*compile, &unit});
    }
    find_files_read();
  }
  // A compile that failed has left only its message.
  if (today_.kind == Reading::Kind::does_not_build && regression.violation->used)
    today_ = {Reading::Kind::amount, regression.violation->used};
  if (!sources_.empty()) return;
  const std::vector<UnitKey> units =
      regression.module != nullptr ? units_behind(regression) : std::vector<UnitKey>{};
  obstacle_ = units.empty() ? Obstacle::no_command
                            : why_no_command(measured, *regression.module, &units.front());
}

void Meter::add_sources(const std::vector<UnitKey>& units) {
  for (const UnitKey& unit : units) {
    const Compile* compile = experiments_->compile_of(unit);
    if (compile != nullptr && std::ranges::find(sources_, unit, &Source::unit) == sources_.end())
      sources_.push_back({unit, compile});
  }
  find_files_read();
}

bool Meter::widen() {
  if (regression_.module == nullptr) return false;
  const std::size_t known = sources_.size();
  std::vector<UnitKey> units;
  for (const UnitFigures& unit : regression_.module->units) units.push_back(unit.origin.unit());
  add_sources(units);
  has_failed_to_link_ = false;
  return sources_.size() > known;
}

void Meter::find_files_read() {
  std::vector<std::set<Path>> files = files_of_each({});
  for (std::size_t i = 0; i < files.size(); ++i) sources_[i].read = std::move(files[i]);
}

std::vector<std::set<Path>> Meter::files_of_each(const Variant& variant) {
  std::vector<CompileJob> jobs;
  for (const Source& source : sources_) {
    jobs.push_back({source.compile, &variant,
                    source.stored != nullptr ? source.stored->images.front().entry.arch
                                             : regression_.module->arch,
                    JobProduct::preprocessed});
  }
  const std::vector<Compiled> texts = compile_all(jobs, *probes_);
  std::vector<std::set<Path>> files(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (texts[i].status.ending == Ending::not_run) obstacle_ = texts[i].status.obstacle;
    files[i].insert(real_path(jobs[i].compile->source));
    if (!texts[i].status.ok()) continue;
    for (const IncludedFile& file : included_files(read_file(texts[i].file)))
      files[i].insert(real_path(jobs[i].compile->invocation.command.folder / file.path));
  }
  return files;
}

std::set<Path> Meter::files_read_in(const Variant& variant) {
  std::set<Path> all;
  for (std::set<Path>& files : files_of_each(variant)) all.merge(files);
  return all;
}

Reading Meter::read(const Variant& variant, const Choice& is_chosen) {
  std::vector<UnitKey> units;
  for (const Source& source : sources_) {
    if (is_chosen(source)) units.push_back(source.unit);
  }
  if (units.empty()) return today_;
  if (obstacle_) return {Reading::Kind::not_run};
  ++readings_;
  return regression_.module != nullptr ? read_module(variant, units)
                                       : read_size(variant, is_chosen);
}

Reading Meter::read_module(const Variant& variant, const std::vector<UnitKey>& units) {
  const Kernel* kernel = regression_.kernel;
  Experiment experiment{{regression_.module, units, regression_.is_alone ? kernel : nullptr},
                        variant};
  if (kernel == nullptr && !experiments_->gives_same_banks(experiment.subject)) {
    obstacle_ =
        experiments_->run({experiment.subject, {}}).status.obstacle.value_or(Obstacle::other_code);
    return {Reading::Kind::not_run};
  }
  ExperimentResult result = experiments_->run(experiment);
  // ptxas was asked for this kernel alone, and that version has none of its name.
  if (experiment.subject.kernel != nullptr && contains(result.status.output, "Unknown function")) {
    experiment.subject.kernel = nullptr;
    result = experiments_->run(experiment);
  }
  if (result.status.ending == Ending::not_run) {
    // A version may make the compiler crash, or name a header by a way around the overlay.
    const bool is_only_this_one =
        result.status.obstacle == Obstacle::tool_failed &&
        experiments_->run({experiment.subject, {}}).status.ending != Ending::not_run;
    if (is_only_this_one) return refusal_in(result.status.output);
    obstacle_ = result.status.obstacle;
    return {Reading::Kind::not_run};
  }
  if (!result.status.ok()) {
    Reading refusal = refusal_in(result.status.output);
    has_failed_to_link_ |= result.status.ending == Ending::did_not_link && !badness(refusal);
    return refusal;
  }
  if (kernel != nullptr) kernel = earlier_self(*kernel, *regression_.module, result);
  if (regression_.kernel != nullptr && kernel == nullptr) return {Reading::Kind::no_kernel};
  return reading_of(kernel, result.module);
}

Reading Meter::read_size(const Variant& variant, const Choice& is_chosen) {
  std::map<const StoredUnit*, Variant> variants;
  for (const Source& source : sources_) {
    if (is_chosen(source)) variants[source.stored] = variant;
  }
  const SizeLedger& ledger = *regression_.measured->ledger;
  const std::map<const StoredUnit*, Size> sizes = stored_sizes(ledger, variants, *probes_, {});
  double total = today_.amount.value_or(0);
  for (const StoredUnit& unit : ledger.units) {
    const auto size = sizes.find(&unit);
    if (size == sizes.end() && (variants.contains(&unit) || unit.is_link_result)) return {};
    if (size != sizes.end())
      total += static_cast<double>(size->second) - static_cast<double>(unit.code.bytes.size());
  }
  return {Reading::Kind::amount, total};
}

Reading Meter::reading_of(const Kernel* kernel, const Module& module) const {
  const Resource resource = regression_.violation->resource;
  if (kernel == nullptr) {
    const std::optional<Size> used = bank_of(module, resource).used;
    return used ? Reading{Reading::Kind::amount, static_cast<double>(*used)} : Reading{};
  }
  if (figure_of(*kernel, resource).unbounded) return {Reading::Kind::past_all, {}, *kernel};
  const std::optional<double> amount = regression_.figure_of(*kernel);
  return amount ? Reading{Reading::Kind::amount, amount, *kernel} : Reading{};
}

/// ptxas and nvlink say how much was wanted of what they refuse.
Reading Meter::refusal_in(const std::string& log) const {
  LogReader reader(true);
  reader.feed(log + "\n");
  const Violation& violation = *regression_.violation;
  for (const ToolchainMessage& message : reader.log().messages) {
    if (message.severity == Severity::error && message.resource == violation.resource &&
        message.used && (!message.kernel || message.kernel == violation.mangled))
      return {Reading::Kind::amount, static_cast<double>(*message.used)};
  }
  const bool has_overflowed = reader.log().crashed && violation.resource == Resource::cmem;
  return {has_overflowed ? Reading::Kind::past_all : Reading::Kind::does_not_build};
}

std::optional<double> Meter::badness(const Reading& reading) const {
  const Violation& violation = *regression_.violation;
  if (reading.kind == Reading::Kind::no_kernel) return limit();
  if (reading.kind != Reading::Kind::amount && reading.kind != Reading::Kind::past_all)
    return std::nullopt;
  // Where a kernel must not be there, or must not recurse, its amount does not matter.
  if (violation.breach == Breach::added) return limit() + 1;
  if (violation.breach == Breach::unbounded) return limit() + (reading.amount ? 0 : 1);
  const double amount = reading.amount.value_or(today_.amount.value_or(0));
  return info(violation.resource).at_least ? -amount : amount;
}

double Meter::limit() const {
  const Violation& violation = *regression_.violation;
  const double limit = violation.limit.value_or(0);
  if (info(violation.resource).at_least) return -limit;
  // A rule may count fewer bytes than there are: those of some architectures, or without paths.
  const bool counts_part = regression_.kernel == nullptr && violation.used && today_.amount;
  return counts_part ? limit + today_.amount.value_or(0) - violation.used.value_or(0) : limit;
}

}  // namespace cuda_budget
