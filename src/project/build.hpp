// What is known of a build beyond its binaries: who compiled each object, and each link's command.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "binary/device_object.hpp"
#include "project/build_folder.hpp"
#include "project/trust.hpp"
#include "stored/record.hpp"

namespace cuda_budget {

/// It is filled first and then only asked. Asking runs no command and writes no file, and any
/// thread may ask.
class Build {
 public:
  struct Link {
    std::string target;
    Record record;
  };

  struct SharedLibrary {
    std::string target;
    Path file;
  };

  explicit Build(Roots roots, Compilers compilers = {}, Trust trust = Trust::all)
      : roots_(std::move(roots)), compilers_(std::move(compilers)), trust_(trust) {}

  /// Notes that the project compiles `object`, for the target `library` if that is known.
  void add_object(const Path& object, const std::optional<std::string>& library);
  void add_compile(const Path& object, const Command& command);
  void add_recorded_link(const std::string& target, Record link);
  void add_shared_library(SharedLibrary library) {
    shared_libraries_.push_back(std::move(library));
  }
  /// Takes the commands of a build folder. They serve wherever no record has the command.
  void add_commands(const BuildFolder& folder);

  [[nodiscard]] const Roots& roots() const { return roots_; }
  /// Returns the targets of the build folder, if its commands have been added.
  [[nodiscard]] const std::vector<BuildTarget>& targets() const { return *targets_; }
  [[nodiscard]] Trust trust() const { return trust_; }
  /// Reads a stored command, and bars it unless it may be run.
  [[nodiscard]] Invocation parse(const Command& command) const;
  /// Returns the command that made an object: that of its record, or else the build folder's.
  [[nodiscard]] std::optional<Invocation> compile_of(const Path& object,
                                                     const std::optional<Record>& record) const;

  /// Returns the file that this object is, or that this archive member is a copy of.
  [[nodiscard]] std::optional<Path> identify(const DeviceObject& object) const;
  /// Returns every object that the project compiles, whether or not it has been made.
  [[nodiscard]] std::vector<Path> objects() const;
  [[nodiscard]] bool owns(const Path& object) const { return libraries_.contains(object); }
  [[nodiscard]] std::optional<std::string> library_of(const Path& object) const;

  /// Returns the link that made this executable or library, if the launcher recorded it.
  [[nodiscard]] std::optional<Link> recorded_link_of(const Path& output) const;
  /// Does the same, but falls back on the build folder's command, which comes with no log.
  [[nodiscard]] std::optional<Link> link_of(const Path& output) const;
  /// Returns the device link that made this object or archive member.
  [[nodiscard]] std::optional<Link> device_link_of(const DeviceObject& object) const;

  /// Returns the shared library of the project that this path leads to, through any symbolic links.
  [[nodiscard]] const SharedLibrary* shared_library_at(const Path& path) const;
  /// Returns the one that the loader would find in its folder under this name.
  [[nodiscard]] const SharedLibrary* shared_library_called(const std::string& name) const;

 private:
  /// Joins the records of the runs of nvlink whose cubins CMake has packed into this object.
  [[nodiscard]] std::optional<Link> packed_link_of(const DeviceObject& object) const;

  Roots roots_;
  Compilers compilers_;
  Trust trust_;
  std::shared_ptr<const std::vector<BuildTarget>> targets_ =
      std::make_shared<std::vector<BuildTarget>>();
  std::vector<SharedLibrary> shared_libraries_;
  std::map<Path, std::optional<std::string>> libraries_;
  std::multimap<std::string, Path> objects_by_name_;
  std::map<Path, Command> compiles_;
  std::map<Path, Link> recorded_links_;
  std::map<Path, Link> generated_links_;
};

/// Returns how reports name an object: relative to the build folder, or else to the source tree.
ObjectName name_of_object(const Path& object, const Roots& roots);
ObjectName name_of_object(const DeviceObject& object, const Roots& roots);

}  // namespace cuda_budget
