// What differs between nvcc and Clang when a file is compiled again. Probes are written once, and
// ask the toolchain of the command that they start from. Device links are in device_linker.hpp.
#pragma once

#include <optional>
#include <string>

#include "compiler/invocation.hpp"
#include "compiler/probe.hpp"
#include "model/compiler.hpp"

namespace cuda_budget {

/// How far the device side of a compile goes.
enum class DeviceProduct : std::uint8_t { preprocessed, ptx, cubin };

/// One run of the device side on a text that the probe brings.
struct TextPass {
  Arch arch;
  DeviceProduct input = DeviceProduct::preprocessed;
  DeviceProduct output = DeviceProduct::cubin;
  /// Source lines are also wanted where `-Werror` stopped the build, so this silences warnings.
  bool with_lines = false;
  /// ptxas compiles only this kernel, which takes far less time than the whole file.
  std::optional<std::string> only_kernel = std::nullopt;
};

/// A command that still lacks its input and `-o`, and the name that the input must have.
struct TextCommand {
  Command command;
  std::string input;
};

struct FlagChange {
  std::string flag;  ///< It may be several words.
  bool adds = false;
};

struct Toolchain {
  Compiler compiler;
  /// These make ptxas print its figures, and change nothing else.
  Words figure_options;
  /// These leave device code with no debug information.
  std::vector<FlagChange> without_debug_info;
  std::string_view to_preprocessor;  ///< It goes before an option of GCC's preprocessor.
  /// Returns the options that compile a source to an object.
  Words (*object_options)(bool relocatable);
  /// Returns the options that take a source through the device side alone, for `arch` or for the
  /// compiler's default.
  Words (*device_pass)(const Invocation& compile, const std::optional<Arch>& arch,
                       DeviceProduct product);
  /// A pass that ends in a cubin prints ptxas's figures. There is no command if it cannot be found.
  std::optional<TextCommand> (*text_command)(ProbeRunner& probes, const Invocation& command,
                                             const TextPass& pass);
  /// Returns what would turn optimisation on, if the compile has it off for device code.
  std::optional<FlagChange> (*optimising_change)(ProbeRunner& probes, const Invocation& compile,
                                                 const Arch& arch);
  /// Returns the flags with no cap on registers.
  Words (*without_register_cap)(const Words& flags);
};

const Toolchain& nvcc_toolchain();
const Toolchain& clang_toolchain();
/// A command that is not Clang's gets nvcc's.
inline const Toolchain& toolchain_of(const Invocation& command) {
  return command.driver == Driver::clang ? clang_toolchain() : nvcc_toolchain();
}

/// Returns the option by which nvcc makes machine code for `arch` as `command` does.
std::string nvcc_code_option(const Invocation& command, const Arch& arch);
/// Returns what `command` builds that gives a module for `arch` its machine code.
CodeTarget target_for(const Invocation& command, const Arch& arch);
/// Removes an option that takes a value, in each of its spellings.
Words without_option(const Words& flags, std::string_view name);

}  // namespace cuda_budget
