#include "inputs/any_files.hpp"

#include <algorithm>

#include "inputs/folder_scan.hpp"
#include "inputs/single_sources.hpp"
#include "stored/foreign_files.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

class FileGatherer {
 public:
  FileGatherer(const AnyFileOptions& options, ProbeRunner& probes)
      : options_(&options), probes_(&probes), roots_(options.roots) {}

  [[nodiscard]] bool is_source(const Path& path) const {
    return path.extension() == ".cu" || (path.extension() == ".ptx" && !options_->archs.empty());
  }
  static bool holds_many(const Path& path) {
    return is_folder(path) || is_package(path) || is_compile_database(path);
  }

  AnyFiles gather(const std::vector<Path>& paths) && {
    for (const Path& path : paths) add(path, paths.size() == 1);
    const Trust trust = commands_.empty() ? Trust::sealed : Trust::own_tools;
    AnyFiles result{Build(roots_, {},
                          failure_ || options_->trusted ? unless_probes_are_off(Trust::all)
                                                        : unless_probes_are_off(trust)),
                    {}};
    for (const auto& [object, command] : commands_) result.build.add_compile(object, command);
    const std::string name = paths.size() == 1 ? paths.front().filename().string() : "inputs";
    if (failure_) {
      result.request = *failure_;
    } else if (std::ranges::none_of(paths, holds_many)) {
      result.request = LooseFiles{files_, options_->as_one_link, name};
    } else {
      DistinctCode code = distinct_code_in(files_);
      append(code.gaps, std::move(gaps_));
      result.request = FolderFiles{name, std::make_shared<const DistinctCode>(std::move(code)),
                                   std::move(names_)};
    }
    if (std::ranges::all_of(paths, is_package))
      std::tie(result.package_bytes, result.packing) = std::pair(package_bytes_, packing_);
    return result;
  }

 private:
  /// Reports name the files in it as they would those of a build folder.
  const Path& scratch() {
    if (!scratch_) scratch_ = probes_->new_folder();
    if (roots_.build.empty()) roots_.build = *scratch_;
    return *scratch_;
  }

  void add(const Path& path, bool is_alone) {
    if (is_folder(path)) {
      add_folder(path, is_alone ? path : path.parent_path());
    } else if (is_compile_database(path)) {
      add_database(path, true);
    } else if (is_package(path)) {
      add_package(path, is_alone);
    } else if (is_source(path)) {
      CompiledSource compiled =
          compile_source(path, options_->archs, {roots_.source, scratch(), roots_.vendored},
                         options_->trusted ? Trust::all : Trust::own_tools, *probes_);
      if (!failure_) failure_ = std::move(compiled.failure);
      files_.push_back(compiled.object);
    } else {
      if (!is_file(path)) fail("cannot read {}: there is no such file", path.string());
      files_.push_back(path);
    }
  }

  void add_folder(const Path& folder, const Path& top) {
    for (const Path& file : files_below(folder)) {
      // A folder of sources may hold tarballs of any size, which are nothing that it has built.
      if (is_among(file.extension().string(), std::array{".whl", ".conda", ".deb"})) {
        if (!scratch_ || !file.is_within(*scratch_)) add_package(file, false);
        continue;
      }
      if (is_compile_database(file) && (!scratch_ || !file.is_within(*scratch_)))
        add_database(file, false);
      files_.push_back(file);
      names_[file] = file.lexically_relative(top).string();
    }
  }

  /// A package's name holds its version, so its members are named without it where that is clear.
  void add_package(const Path& package, bool is_alone) {
    Path folder = is_alone ? scratch() : scratch() / package.filename();
    while (!is_alone && is_folder(folder)) folder = folder.string() + "+";
    std::filesystem::create_directories(folder);
    packing_ = std::max(packing_, unpack(package, folder));
    package_bytes_ += std::filesystem::file_size(package);
    add_folder(folder, scratch());
  }

  void add_database(const Path& file, bool is_named) {
    const Path folder = file.parent_path();
    if (roots_.build.empty() || roots_.build == scratch_)
      roots_.build = roots_.source.is_within(folder) ? roots_.source : folder;
    for (const Command& command : parse_compile_database(read_file(file), file)) {
      const Invocation compile = parse_invocation(command);
      for (const Path& object :
           compile.phase == Phase::compile ? compile.objects() : std::vector<Path>{}) {
        if (compile.is_cuda()) commands_.emplace(object, compile.expanded);
        if (is_named && is_file(object)) files_.push_back(object);
        if (is_named && compile.is_cuda() && !is_file(object))
          gaps_.push_back({GapKind::not_built, object.string(),
                           formatted("{} does not exist; build it first", object.string())});
      }
    }
  }

  const AnyFileOptions* options_;
  ProbeRunner* probes_;
  Roots roots_;
  std::optional<Path> scratch_;
  std::vector<Path> files_;
  std::map<Path, std::string> names_;
  std::map<Path, Command> commands_;
  std::vector<Gap> gaps_;
  std::optional<FailedCommand> failure_;
  Size package_bytes_ = 0;
  Packing packing_ = Packing::none;
};

}  // namespace

bool is_compile_database(const Path& path) { return path.filename() == "compile_commands.json"; }

std::optional<AnyFiles> gather_files(const std::vector<Path>& paths, const AnyFileOptions& options,
                                     ProbeRunner& probes) {
  FileGatherer gatherer(options, probes);
  const bool has_many = std::ranges::any_of(paths, FileGatherer::holds_many);
  if (has_many && options.as_one_link)
    fail("--link takes objects and archives, and no folder or package");
  if (!has_many &&
      std::ranges::none_of(paths, [&](const Path& path) { return gatherer.is_source(path); }))
    return std::nullopt;
  return std::move(gatherer).gather(paths);
}

}  // namespace cuda_budget
