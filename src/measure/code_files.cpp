#include "measure/code_files.hpp"

#include "compiler/toolkit.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

std::vector<Path> code_files(const Build& build, const BuildTarget& target) {
  if (target.link) return link_inputs(*target.link);
  const auto link = target.file ? build.link_of(*target.file) : std::nullopt;
  if (link && link->record.command) return link_inputs(build.parse(*link->record.command));
  return target.file && !target.is_archive ? std::vector{*target.file} : target.objects;
}

}  // namespace

std::vector<Path> code_files_of(const Build& build, const MeasureRequest& request) {
  if (const auto* built = std::get_if<BuiltTarget>(&request))
    return code_files(build, built->target);
  if (const auto* loose = std::get_if<LooseFiles>(&request)) return loose->files;
  if (const auto* files = std::get_if<FolderFiles>(&request)) return files->code->host_code;
  if (const auto* failed = std::get_if<FailedCommand>(&request)) {
    return failed->command.sources.empty() ? link_inputs(failed->command) : std::vector<Path>{};
  }
  const auto& folder = std::get<FolderTargets>(request);
  std::vector<Path> files;
  for (const BuildTarget& target : folder.targets) {
    if (folder.wanted.empty() || is_among(target.name, folder.wanted)) {
      append(files, code_files(build, target));
    }
  }
  std::ranges::sort(files);
  files.erase(std::unique(files.begin(), files.end()), files.end());
  return files;
}

}  // namespace cuda_budget
