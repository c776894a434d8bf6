// The options of nvcc that matter to us, and what each one does.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cuda_budget {

enum class Role : std::uint8_t {
  compile,
  compile_relocatable,
  compile_bare,  // It makes a cubin or fatbin, with no host object around it.
  device_link,
  other_phase,
  output,
  output_folder,
  library,
  library_folder,
  options_file,
  arch,
  code,
  gencode,
  rdc,
  lto,
  resource_usage,
  ptxas,
  linker,
  language,
  threads,
  dependency_file,
  dropped,  // It writes files, which a probe must not.
  kept,     // Listed only because its value could be taken for a file.
};

struct NvccOption {
  std::string_view short_name;
  std::string_view long_name;
  Role role;
  bool takes_value;
};

struct OptionMatch {
  const NvccOption* option = nullptr;
  std::optional<std::string> value;
};

/// Reads `-name`, `-name=value`, `-lx`, `-Lx` and `-t2`. The option is null if it is not one of
/// ours.
OptionMatch match_option(std::string_view word);

}  // namespace cuda_budget
