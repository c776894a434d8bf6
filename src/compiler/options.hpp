// The options that matter to us, and what each one does. Each driver has a table of its own.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "compiler/compilers.hpp"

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
  added_archs,  // Each use adds to the GPUs that get machine code.
  removed_archs,
  carried_ptx,  // It says for which of those the PTX is kept.
  offload_lto,
  rdc,
  rdc_on,
  rdc_off,
  lto,
  resource_usage,
  ptxas,
  host_options,
  no_warnings,
  linker,
  language,
  threads,
  dropped,  // It writes files, which a probe must not.
  kept,     // Listed only because its value could be taken for a file.
};

struct Option {
  std::string_view short_name;
  std::string_view long_name;
  Role role;
  bool takes_value;
};

struct OptionMatch {
  const Option* option = nullptr;
  std::optional<std::string> value;
};

/// Reads `-name`, `-name=value`, `-lx`, `-Lx` and `-t2`. The option is null if it is not one of
/// ours. A host compiler's command is read with nvcc's table, which shares what matters of it.
OptionMatch match_option(std::string_view word, Driver driver);

}  // namespace cuda_budget
