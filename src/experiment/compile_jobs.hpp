// Compiles single files with a variant's changes.
//
// A file is first preprocessed in the overlay. The compile that follows is cached under that text,
// so its key covers every header, and a change that does not reach the file costs no compile.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "experiment/variant.hpp"

namespace cuda_budget {

enum class JobProduct : std::uint8_t {
  preprocessed,
  cubin,
  /// This is a whole object, since an LTO link drops what the host code does not name.
  lto_object,
  object,  ///< It has the code for all of the command's architectures.
};

struct CompileJob {
  const Compile* compile = nullptr;
  const Variant* variant = nullptr;
  Arch arch;
  JobProduct product = JobProduct::cubin;
  std::optional<std::string> only_kernel = std::nullopt;  ///< The cubin needs no other.
  std::string notice = {};  ///< The user is told this if an object has to be compiled.
};

struct Compiled {
  Status status;
  Path file;  ///< It lasts as long as the runner of the probes does.
};

/// Runs the jobs side by side, and returns their results in the same order.
std::vector<Compiled> compile_all(const std::vector<CompileJob>& jobs, ProbeRunner& probes);

}  // namespace cuda_budget
