// What a compiler or linker command line does.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/compilers.hpp"
#include "model/arch.hpp"
#include "model/image.hpp"
#include "model/where.hpp"
#include "os/command.hpp"

namespace cuda_budget {

enum class Phase : std::uint8_t { compile, device_link, link, other };

/// Machine code for `real` is made from PTX for `source`.
struct CodeTarget {
  Arch source;
  Arch real;
};

/// The `name` of `-l<name>`, which is still to be looked up.
struct LibraryName {
  std::string name;
  bool operator==(const LibraryName&) const = default;
};
using LinkArgument = std::variant<Path, LibraryName>;

struct Invocation {
  Command command;
  /// The same command with the words of its option files in their place, and those that nvcc takes
  /// from
  /// its environment. Neither outlasts the build.
  Command expanded;
  Driver driver = Driver::host;
  std::size_t compiler_word = 0;  ///< Other launchers may come before the compiler.
  Phase phase = Phase::link;
  std::vector<Path> sources;
  std::vector<LinkArgument> inputs;           ///< The objects and libraries, in link order.
  std::vector<std::size_t> source_positions;  ///< For each source, how many inputs come before it.
  std::vector<Path> library_folders;
  std::optional<Path> output;
  Path output_folder;
  std::string output_extension =
      ".o";  ///< What a compile puts on a file that `output` does not name.

  std::vector<CodeTarget> targets;
  std::vector<Arch> ptx_only;  ///< The virtual architectures that it names.
  bool relocatable = false;
  bool lto = false;
  bool makes_machine_code = true;
  bool threaded = false;  ///< nvcc may work on several architectures at once.
  bool verbose = false;   ///< The user asked for ptxas's figures.
  bool silent = false;    ///< ptxas prints no warnings.
  /// If this is set, it says why nothing may be run from this command. See project/trust.hpp.
  std::optional<Obstacle> barred;

  /// The options, with option files expanded. Those that choose the phase, the files and the
  /// architectures are left out, so that a probe can add its own.
  Words flags;
  Words arch_flags;

  [[nodiscard]] bool is_cuda() const { return driver != Driver::host; }
  /// Whether this is Clang's host link, with a device link inside it.
  [[nodiscard]] bool is_offload_link() const {
    return driver == Driver::clang && phase == Phase::link;
  }
  [[nodiscard]] std::optional<NvccWrapper> wrapper() const {
    return find_nvcc_wrapper(command, {driver, compiler_word});
  }
  [[nodiscard]] const std::string& compiler() const { return command.words.at(compiler_word); }
  /// Returns the file that a link writes.
  [[nodiscard]] Path linked_file() const {
    return output.value_or(command.folder / (phase == Phase::device_link ? "a_dlink.o" : "a.out"));
  }
  /// Returns the file that a compile writes for `source`.
  [[nodiscard]] Path object_for(const Path& source) const;
  /// Returns the files that a compile writes.
  [[nodiscard]] std::vector<Path> objects() const;
  /// Returns the inputs that are given by their path.
  [[nodiscard]] std::vector<Path> input_files() const;
  /// Returns the inputs as they are written on a command line.
  [[nodiscard]] Words input_words() const;
  /// Returns the compiler and `flags`, with `extra` after them. It throws if the command is barred.
  [[nodiscard]] Command with_options(const Words& extra) const;

  /// Takes from what the command made the architectures behind `-arch=all`, `all-major` or
  /// `native`.
  void learn_targets(const std::vector<CodeFor>& made);
};

/// How one object was compiled, which is what a probe needs in order to compile it again.
struct Compile {
  Invocation invocation;
  Path source;
  Path object;

  /// Returns the source as the command spells it, which is what `__FILE__` gives.
  [[nodiscard]] std::string source_word() const;
};

/// Whether `NVCC_PREPEND_FLAGS` and `NVCC_APPEND_FLAGS` add to a command. An expanded one has them.
enum class Flags : std::uint8_t { with_environment, as_written };

/// Reads a command of nvcc, Clang or nvlink, or what a host compiler's shares with one: `-c`, `-o`,
/// `-l`, `-L`, `@file` and file names. It throws if option files nest past the limit.
Invocation parse_invocation(const Command& command, const Compilers& known = {},
                            Flags flags = Flags::with_environment);

}  // namespace cuda_budget
