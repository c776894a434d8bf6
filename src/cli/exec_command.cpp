// `cuda-budget exec`: runs a build with its nvcc watched, and checks what it made.
#include "budget/size_limits.hpp"
#include "cli/commands.hpp"
#include "cli/criteria.hpp"
#include "explain/combined.hpp"
#include "gate/made_files.hpp"
#include "inputs/nvcc_stand_ins.hpp"
#include "os/console.hpp"
#include "os/system.hpp"
#include "pipeline/pipeline.hpp"
#include "project/records.hpp"
#include "render/html.hpp"
#include "stored/json.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// A compile names its files from the folder that it ran in. If the build has deleted that folder,
/// an empty one stands there while the compile may be repeated.
class RestoredFolders {
 public:
  explicit RestoredFolders(const std::map<Path, Path>& files) {
    for (const auto& [file, output] : files) {
      const auto record =
          file != output ? read_record(file, MappedFile(file).bytes()) : std::nullopt;
      if (record && record->command) restore(record->command->folder);
    }
  }
  RestoredFolders(const RestoredFolders&) = delete;
  RestoredFolders& operator=(const RestoredFolders&) = delete;
  ~RestoredFolders() {
    std::error_code not_empty;
    for (const Path& folder : made_) std::filesystem::remove(folder, not_empty);
  }

 private:
  void restore(const Path& folder) {
    if (!folder.has_relative_path() || is_folder(folder)) return;
    restore(folder.parent_path());
    std::error_code not_allowed;
    if (std::filesystem::create_directory(folder, not_allowed)) made_.insert(made_.begin(), folder);
  }

  std::vector<Path> made_;  ///< The deepest comes first.
};

Exit run_watched_build(const Words& command, const Path& journal) {
  if constexpr (on_windows) {
    fail("exec needs the launcher, which Windows lacks");
  } else {
    Words words = settings_that_watch_nvcc(real_path("/proc/self/exe").parent_path() /
                                           "cuda-budget-launcher");
    words.insert(words.begin(), {"env", formatted("{}={}", journal_variable, journal.string())});
    append(words, command);
    return run({{}, words}, [](std::string_view chunk) { print(Stream::error, chunk); });
  }
}

/// The launcher has explained each of these as it happened.
Report report_of_failure(const Journal& journal, const std::string& name) {
  Report report = combined(name, journal.failures());
  report.verdict = Verdict::fail;
  report.complete = false;
  report.warnings.push_back({{}, "not measured, because the command failed"});
  report.findings.emplace_back().headline = name + ": " + report.warnings.back().text;
  return report;
}

Report report_of_build(const Journal& journal, const std::string& name, const Request& request,
                       const std::vector<Words>& calls, Criteria& criteria) {
  const std::map<Path, Path> files = journal.files();
  const RestoredFolders folders(files);
  Roots roots{current_folder(), {}};
  for (const std::string& folder : request.inputs.vendored)
    roots.vendored.push_back(resolve(folder));
  std::vector<Path> paths;
  FolderFiles made{name};
  for (const auto& [file, output] : files) {
    paths.push_back(file);
    made.names[file] = (output.is_within(roots.source) ? output.lexically_relative(roots.source)
                                                       : output.filename())
                           .string();
  }
  made.code = std::make_shared<const DistinctCode>(distinct_code_in(paths));
  ScratchRunner probes(probe_settings_for(request.inputs));
  Measured measured = measure(Build(roots, {}, unless_probes_are_off(Trust::all)), made, probes,
                              {.size_detail = size_detail_for(criteria.rules)});
  if (files.empty()) {
    measured.complete = false;
    measured.warnings.push_back(
        {{},
         "no run of nvcc was seen. If all was up to date, clean the build first. If it names nvcc "
         "by a full path, make it take the one on the PATH, as with make NVCC=nvcc"});
  }
  return judged(narrowed_for_rules(std::move(measured), request, calls), criteria, request, probes);
}

}  // namespace

int run_exec(Request request, const std::vector<Words>& calls, const Words& command) {
  request.inputs.paths = {"."};
  request.inputs.search.blame = Blamer::Effort::quick;
  // A mistake in the rules must not wait for the end of a long build.
  Criteria criteria = rules_for(request, calls).criteria;
  const Path kept = resolve(request.kept_folder);
  const Path journal_folder = kept / ".journal";
  const Journal journal(journal_folder);
  if (list_folder(kept).empty()) write_atomically(kept / ".gitignore", "*\n");
  // An earlier report must not pass for this build's.
  for (const char* name : {"report.json", "index.html"}) discard_file(kept / name);
  journal.tidy();

  const Exit exit = run_watched_build(command, journal_folder);
  const std::string name = current_folder().filename().string();
  const Report report = exit.ok() ? report_of_build(journal, name, request, calls, criteria)
                                  : report_of_failure(journal, name);
  const bool has_failures = !journal.failures().empty();
  journal.tidy();
  const std::string json = to_json(report);
  write_atomically(kept / "report.json", json);
  write_atomically(kept / "index.html", to_html({{json}, {}, {}}));
  if (!exit.ok() && request.format == OutputFormat::text && request.output.empty())
    request.output = "/dev/null";
  const int status = show_check(request, report, criteria);
  if (exit.ok() ? !report.violations.empty() : has_failures)
    print(Stream::error, formatted("report: {}\n", (kept / "index.html").string()));
  if (exit.signal != 0) exit_as_child_did(exit);
  return exit.ok() ? status : exit.code;
}

}  // namespace cuda_budget
