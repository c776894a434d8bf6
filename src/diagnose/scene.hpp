// A failed command with all that can be found out around it: its inputs, the project's other files,
// and what they give when they are compiled or linked again.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "experiment/built_code.hpp"
#include "measure/measured.hpp"
#include "probe/source_files.hpp"
#include "source/declarations.hpp"

namespace cuda_budget {

/// One translation unit. It may be a source that is not built yet, or an object with no source.
struct Participant {
  std::string name;
  const BuildTarget* target = nullptr;
  std::optional<Compile> compile = std::nullopt;
  std::optional<Unit> unit = std::nullopt;
  Path file = {};  ///< The object, archive or shared library that holds it.
  bool is_input = false;

  /// Returns the size of a variable, or 0 for a function, if the built code defines or needs it.
  [[nodiscard]] std::optional<Size> built_size_of(const std::string& symbol, bool defined) const;
};

/// Does the same for one image. A symbol that is private to its file does not count.
std::optional<Size> size_in(const Image& image, const std::string& symbol, bool defined);

class Scene {
 public:
  Scene(const Failure& failure, ProbeRunner& probes);

  [[nodiscard]] const Invocation& command() const { return failure_->command; }
  [[nodiscard]] const Build& build() const { return *failure_->build; }
  [[nodiscard]] ProbeRunner& probes() const { return *probes_; }
  /// Returns the CMake target that the command belongs to, or null.
  [[nodiscard]] const BuildTarget* target() const { return target_; }
  /// Returns the architecture that a message names, or else the command's first.
  Arch arch_or(const std::optional<Arch>& named);

  /// Returns the command's sources and the device code of its inputs, less NVIDIA's.
  const std::vector<Participant>& inputs();
  /// Returns the project's other files whose source has `word`, or whose object has `symbol`.
  std::vector<Participant> others_naming(const std::string& word, const std::string& symbol);
  /// Whether a link of the command's target takes the piece, as far as the host is concerned.
  [[nodiscard]] bool is_linked(const Participant& piece) const;

  /// These two are empty if the file may not or cannot be compiled. The PTX has source lines.
  const std::string& preprocessed(const Compile& compile, const Arch& arch);
  const std::string& ptx_of(const Compile& compile, const Arch& arch);
  std::vector<NamedDeclaration> declarations_in(const Participant& piece, const Arch& arch,
                                                const std::string& name);
  /// Runs ptxas with the flags of the compile.
  std::optional<ProbeResult> assemble(const Compile& compile, const Arch& arch, std::string ptx);
  /// Repeats the device link with some objects replaced, and with more cubins.
  std::optional<ProbeResult> link_with(const Arch& arch, const std::map<Path, Replacement>& changed,
                                       const Words& cubins = {});

  /// Returns the user's own lines of a chain, innermost first, or all of them if none is theirs.
  [[nodiscard]] std::vector<Location> own_lines(const SourceChain& chain,
                                                const Compile& compile) const;
  /// Returns the line of the target's `add_library` or `add_executable`, if it is plain to see.
  [[nodiscard]] std::optional<Location> line_of(const BuildTarget* target) const;
  /// Says why something could not be looked into, if that has happened.
  [[nodiscard]] std::optional<Obstacle> obstacle() const { return obstacle_; }

 private:
  [[nodiscard]] const BuildTarget* target_named(const std::optional<std::string>& name) const;
  [[nodiscard]] Participant piece_of(const Invocation& compile, const Path& source,
                                     const BuildTarget* target) const;
  void add_built_inputs(std::vector<Participant>& all) const;
  bool may_run(const Invocation& command);
  std::optional<ProbeResult> run(const std::optional<Probe>& probe);

  const Failure* failure_;
  ProbeRunner* probes_;
  const BuildTarget* target_ = nullptr;
  std::optional<std::vector<Participant>> inputs_;
  std::map<std::tuple<Path, Path, Arch, bool, DeviceProduct>, std::string> texts_;
  std::optional<Obstacle> obstacle_;
};

}  // namespace cuda_budget
