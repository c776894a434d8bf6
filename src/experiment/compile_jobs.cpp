#include "experiment/compile_jobs.hpp"

#include <map>

#include "compiler/kernel_commands.hpp"
#include "compiler/side_commands.hpp"
#include "experiment/overlay.hpp"

namespace cuda_budget {
namespace {

Words object_options(const CompileJob& job) {
  const Invocation& command = job.compile->invocation;
  if (job.product == JobProduct::lto_object) {
    const std::string source = target_for(command, job.arch).source.virtual_name();
    return {"-dc",
            formatted("-gencode=arch={},code={}", source, replace_all(source, "compute", "lto"))};
  }
  Words options = toolchain_of(command).object_options(command.relocatable);
  options.insert(options.end(), command.arch_flags.begin(), command.arch_flags.end());
  return options;
}

/// An error at a line of the text comes from that text, and not from a full disk or the like.
bool cites_the_source(const ProbeResult& result) {
  return status_of(result, Ending::did_not_compile).ending == Ending::did_not_compile &&
         contains(result.run.output, "): error");
}

class JobBatch {
 public:
  JobBatch(const std::vector<CompileJob>& jobs, ProbeRunner& probes)
      : jobs_(&jobs), probes_(&probes), results_(jobs.size()) {
    for (const CompileJob& job : jobs) {
      compiles_.push_back(*job.compile);
      compiles_.back().invocation = with_flags(job.compile->invocation, job.variant->flags);
      overlays_.push_back({{}, changed_files(*job.variant)});
    }
  }

  std::vector<Compiled> run() && {
    find_included_files();
    run_step([&](std::size_t i) -> std::optional<Probe> {
      if (job(i).variant->ptx) return std::nullopt;
      return preprocessing_in(overlays_[i], preprocessing_probe(compiles_[i], job(i).arch));
    });
    run_step([&](std::size_t i) { return compile_probe(i); });
    return std::move(results_);
  }

 private:
  [[nodiscard]] const CompileJob& job(std::size_t i) const { return (*jobs_)[i]; }

  /// Runs the next probe of each job that has not failed.
  void run_step(const std::function<std::optional<Probe>(std::size_t)>& probe_of) {
    std::vector<std::size_t> running;
    std::vector<Probe> batch;
    for (std::size_t i = 0; i < results_.size(); ++i) {
      auto probe = results_[i].status.ok() ? probe_of(i) : std::nullopt;
      if (!probe) continue;
      running.push_back(i);
      batch.push_back(std::move(*probe));
    }
    const std::vector<ProbeResult> done = probes_->run_all(batch);
    for (std::size_t k = 0; k < done.size(); ++k) {
      results_[running[k]] = {status_of(done[k], Ending::did_not_compile),
                              done[k].folder / kernel_probe_output};
    }
  }

  /// The overlay is laid out by what the unchanged file reads.
  void find_included_files() {
    std::map<std::pair<const Compile*, Arch>, std::vector<std::size_t>> users;
    for (std::size_t i = 0; i < overlays_.size(); ++i) {
      if (!overlays_[i].changed.empty()) users[{job(i).compile, job(i).arch}].push_back(i);
    }
    std::vector<Probe> batch;
    for (const auto& [pass, jobs] : users)
      batch.push_back(preprocessing_probe(*pass.first, pass.second));
    const std::vector<ProbeResult> done = probes_->run_all(batch);
    auto result = done.begin();
    for (const auto& [pass, jobs] : users) {
      const auto included = included_files((result++)->file(kernel_probe_output).value_or(""));
      for (const std::size_t i : jobs) overlays_[i].included = included;
    }
  }

  std::optional<Probe> compile_probe(std::size_t i) {
    if (job(i).product == JobProduct::preprocessed) return std::nullopt;
    const Invocation& command = compiles_[i].invocation;
    const std::optional<std::string>& ptx = job(i).variant->ptx;
    std::string text = ptx ? *ptx : read_file(results_[i].file);
    if (job(i).product != JobProduct::cubin) {
      Probe probe = object_probe("an experiment", compiles_[i], object_options(job(i)));
      probe.fingerprint = probe.fingerprint.value_or("") + digest(text);
      probe.notice = job(i).notice;
      return compile_in(overlays_[i], probe, toolchain_of(command));
    }
    const TextPass pass{job(i).arch, ptx ? DeviceProduct::ptx : DeviceProduct::preprocessed,
                        DeviceProduct::cubin, false, job(i).only_kernel};
    auto probe = text_probe(*probes_, command, pass, std::move(text));
    if (!probe) results_[i].status = not_run(Obstacle::tool_failed);
    if (probe) probe->is_lasting_refusal = cites_the_source;
    return probe;
  }

  const std::vector<CompileJob>* jobs_;
  ProbeRunner* probes_;
  std::vector<Compile> compiles_;  ///< They have the variants' flags.
  std::vector<Overlay> overlays_;
  std::vector<Compiled> results_;
};

}  // namespace

std::vector<Compiled> compile_all(const std::vector<CompileJob>& jobs, ProbeRunner& probes) {
  return JobBatch(jobs, probes).run();
}

}  // namespace cuda_budget
