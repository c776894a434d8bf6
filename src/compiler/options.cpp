#include "compiler/options.hpp"

#include <array>
#include <span>

#include "support/text.hpp"

namespace cuda_budget {
namespace {

// From `nvcc --help`. An option that is not here is kept, and so is any word after it that does not
// name a source, object or archive.
constexpr auto nvcc_options = std::to_array<Option>({
    {"-c", "--compile", Role::compile, false},
    {"-dw", "--device-w", Role::compile, false},
    {"-dc", "--device-c", Role::compile_relocatable, false},
    {"-dlink", "--device-link", Role::device_link, false},
    {"-cuda", "--cuda", Role::other_phase, false},
    {"-cubin", "--cubin", Role::compile_bare, false},
    {"-fatbin", "--fatbin", Role::compile_bare, false},
    {"-ptx", "--ptx", Role::other_phase, false},
    {"-optix-ir", "--optix-ir", Role::other_phase, false},
    {"-ltoir", "--ltoir", Role::other_phase, false},
    {"-tilebc", "--tilebc", Role::other_phase, false},
    {"-tilecubin", "--tilecubin", Role::compile_bare, false},
    {"-tilefatbin", "--tilefatbin", Role::compile_bare, false},
    {"-E", "--preprocess", Role::other_phase, false},
    {"-M", "--generate-dependencies", Role::other_phase, false},
    {"-MM", "--generate-nonsystem-dependencies", Role::other_phase, false},
    {"-lib", "--lib", Role::other_phase, false},
    {"-run", "--run", Role::other_phase, false},
    {"-dryrun", "--dryrun", Role::other_phase, false},
    {"-clean", "--clean-targets", Role::other_phase, false},
    {"-fdevice-syntax-only", "--fdevice-syntax-only", Role::other_phase, false},
    {"-V", "--version", Role::other_phase, false},
    {"-h", "--help", Role::other_phase, false},
    {"-o", "--output-file", Role::output, true},
    {"-odir", "--output-directory", Role::output_folder, true},
    {"-l", "--library", Role::library, true},
    {"-L", "--library-path", Role::library_folder, true},
    {"-optf", "--options-file", Role::options_file, true},
    {"-arch", "--gpu-architecture", Role::arch, true},
    {"-code", "--gpu-code", Role::code, true},
    {"-gencode", "--generate-code", Role::gencode, true},
    {"-rdc", "--relocatable-device-code", Role::rdc, true},
    {"-dlto", "--dlink-time-opt", Role::lto, false},
    {"-lto", "--lto", Role::lto, false},
    {"-res-usage", "--resource-usage", Role::resource_usage, false},
    {"-Xptxas", "--ptxas-options", Role::ptxas, true},
    {"-Xlinker", "--linker-options", Role::linker, true},
    {"-x", "--x", Role::language, true},
    {"-t", "--threads", Role::threads, true},
    {"-MD", "--generate-dependencies-with-compile", Role::dropped, false},
    {"-MMD", "--generate-nonsystem-dependencies-with-compile", Role::dropped, false},
    {"-MP", "--generate-dependency-targets", Role::dropped, false},
    {"-MF", "--dependency-output", Role::dropped, true},
    {"-MT", "--dependency-target-name", Role::dropped, true},
    {"-keep", "--keep", Role::dropped, false},
    {"-save-temps", "--save-temps", Role::dropped, false},
    {"-keep-dir", "--keep-dir", Role::dropped, true},
    {"-objtemp", "--objdir-as-tempdir", Role::dropped, false},
    {"-time", "--time", Role::dropped, true},
    {"-fdevice-time-trace", "--fdevice-time-trace", Role::dropped, true},
    {"-v", "--verbose", Role::dropped, false},
    {"-include", "--pre-include", Role::kept, true},
    {"-I", "--include-path", Role::kept, true},
    {"-isystem", "--system-include", Role::kept, true},
    {"-D", "--define-macro", Role::kept, true},
    {"-ccbin", "--compiler-bindir", Role::kept, true},
    {"-Xcompiler", "--compiler-options", Role::host_options, true},
    {"-w", "--disable-warnings", Role::no_warnings, false},
    {"-Xnvlink", "--nvlink-options", Role::kept, true},
    {"-Xarchive", "--archive-options", Role::kept, true},
    {"-Xcudafe", "--cudafe-options", Role::kept, true},
    {"-Xfatbin", "--fatbin-options", Role::kept, true},
    {"-Xcicc", "--cicc-options", Role::kept, true},
    {"-frandom-seed", "--frandom-seed", Role::kept, true},
    {"-ldir", "--libdevice-directory", Role::kept, true},
    {"-lineinfo", "--generate-line-info", Role::kept, false},
    {"-link", "--link", Role::kept, false},
});

// The other options of nvcc that take a value. A host compiler has some of them with none.
constexpr auto nvcc_valued_options = std::to_array<Option>({
    {"-arbin", "--archiver-binary", Role::kept, true},
    {"-apply-controls", "--apply-controls", Role::kept, true},
    {"-target-dir", "--target-directory", Role::kept, true},
    {"-U", "--undefine-macro", Role::kept, true},
    {"-opt-info", "--optimization-info", Role::kept, true},
    {"-O", "--optimize", Role::kept, true},
    {"-Ofc", "--Ofast-compile", Role::kept, true},
    {"-dopt", "--dopt", Role::kept, true},
    {"-ftemplate-backtrace-limit", "--ftemplate-backtrace-limit", Role::kept, true},
    {"-ftemplate-depth", "--ftemplate-depth", Role::kept, true},
    {"-split-compile", "--split-compile", Role::kept, true},
    {"-split-compile-extended", "--split-compile-extended", Role::kept, true},
    {"-run-args", "--run-args", Role::kept, true},
    {"-idp", "--input-drive-prefix", Role::kept, true},
    {"-ddp", "--dependency-drive-prefix", Role::kept, true},
    {"-dp", "--drive-prefix", Role::kept, true},
    {"-maxrregcount", "--maxrregcount", Role::kept, true},
    {"-Werror", "--Werror", Role::kept, true},
    {"-diag-error", "--diag-error", Role::kept, true},
    {"-diag-suppress", "--diag-suppress", Role::kept, true},
    {"-diag-warn", "--diag-warn", Role::kept, true},
    {"-jtd", "--jump-table-density", Role::kept, true},
    {"-compress-mode", "--compress-mode", Role::kept, true},
    {"-sanitize", "--sanitize", Role::kept, true},
    {"-fdevice-sanitize", "--fdevice-sanitize", Role::kept, true},
    {"-Xnvprune", "--nvprune-options", Role::kept, true},
    {"-Xtileiras", "--tileiras-options", Role::kept, true},
    {"-std", "--std", Role::kept, true},
    {"-m", "--machine", Role::kept, true},
    {"-e", "--entries", Role::kept, true},
    {"-cudart", "--cudart", Role::kept, true},
    {"-cudadevrt", "--cudadevrt", Role::kept, true},
    {"-default-stream", "--default-stream", Role::kept, true},
    {"-ftz", "--ftz", Role::kept, true},
    {"-prec-div", "--prec-div", Role::kept, true},
    {"-prec-sqrt", "--prec-sqrt", Role::kept, true},
    {"-fmad", "--fmad", Role::kept, true},
    {"-static-global-template-stub", "--static-global-template-stub", Role::kept, true},
    {"-device-entity-has-hidden-visibility", "--device-entity-has-hidden-visibility", Role::kept,
     true},
});

// From `clang --help-hidden`. The same holds for an option that is not here.
constexpr auto clang_options = std::to_array<Option>({
    {"-c", "--compile", Role::compile, false},
    {"-S", "--assemble", Role::other_phase, false},
    {"-E", "--preprocess", Role::other_phase, false},
    {"-M", "--dependencies", Role::other_phase, false},
    {"-MM", "--user-dependencies", Role::other_phase, false},
    {"-emit-llvm", "-emit-ast", Role::other_phase, false},
    {"-fsyntax-only", "--analyze", Role::other_phase, false},
    {"--cuda-host-only", "--offload-host-only", Role::other_phase, false},
    {"-###", "--version", Role::other_phase, false},
    {"-o", "--output", Role::output, true},
    {"-l", "", Role::library, true},
    {"-L", "--library-directory", Role::library_folder, true},
    {"--cuda-gpu-arch", "--offload-arch", Role::added_archs, true},
    {"--no-cuda-gpu-arch", "--no-offload-arch", Role::removed_archs, true},
    {"--cuda-include-ptx", "--no-cuda-include-ptx", Role::carried_ptx, true},
    {"-fgpu-rdc", "-fcuda-rdc", Role::rdc_on, false},
    {"-fno-gpu-rdc", "-fno-cuda-rdc", Role::rdc_off, false},
    {"-foffload-lto", "", Role::offload_lto, false},
    {"-Xcuda-ptxas", "", Role::ptxas, true},
    {"-Xlinker", "--for-linker", Role::linker, true},
    {"-x", "--language", Role::language, true},
    {"-MD", "--write-dependencies", Role::dropped, false},
    {"-MMD", "--write-user-dependencies", Role::dropped, false},
    {"-MP", "", Role::dropped, false},
    {"-MF", "", Role::dropped, true},
    {"-MT", "-MQ", Role::dropped, true},
    {"-MJ", "--serialize-diagnostics", Role::dropped, true},
    {"-save-temps", "--save-temps", Role::dropped, false},
    {"-save-stats", "--save-stats", Role::dropped, false},
    {"-ftime-trace", "-foptimization-record-file", Role::dropped, false},
    {"-v", "--verbose", Role::dropped, false},
    {"-include", "--include", Role::kept, true},
    {"-imacros", "-include-pch", Role::kept, true},
    {"-I", "--include-directory", Role::kept, true},
    {"-isystem", "", Role::kept, true},
    {"-D", "--define-macro", Role::kept, true},
    {"-Xclang", "-mllvm", Role::kept, true},
    {"-Xarch_device", "-Xarch_host", Role::kept, true},
    {"-Xcuda-fatbinary", "-Xoffload-linker", Role::kept, true},
    {"-Xpreprocessor", "-Xassembler", Role::kept, true},
});

// nvlink takes one architecture. A command with several stands for one run for each.
constexpr auto nvlink_options = std::to_array<Option>({
    {"-arch", "--arch", Role::added_archs, true},
    {"-o", "--output-file", Role::output, true},
    {"-l", "--library", Role::library, true},
    {"-L", "--library-path", Role::library_folder, true},
    {"-optf", "--options-file", Role::options_file, true},
    {"-regf", "--register-link-binaries", Role::dropped, true},
    {"-V", "--version", Role::other_phase, false},
    {"-h", "--help", Role::other_phase, false},
    {"-lto", "--link-time-opt", Role::kept, false},
});

// A host compiler is read as nvcc is, which lacks these.
constexpr auto host_options = std::to_array<Option>({
    {"-S", "--assemble", Role::other_phase, false},
    {"-fsyntax-only", "", Role::other_phase, false},
});

std::span<const Option> further_options_of(Driver driver) {
  if (driver == Driver::nvcc) return nvcc_valued_options;
  if (driver == Driver::host) return host_options;
  return {};
}

std::span<const Option> options_of(Driver driver) {
  if (driver == Driver::clang) return clang_options;
  if (driver == Driver::nvlink) return nvlink_options;
  return nvcc_options;
}

}  // namespace

OptionMatch match_option(std::string_view word, Driver driver) {
  const auto equals = word.find('=');
  const std::string_view name = word.substr(0, equals);
  for (const auto table : {options_of(driver), further_options_of(driver)}) {
    for (const Option& option : table) {
      if (name.empty() || (name != option.short_name && name != option.long_name)) continue;
      if (equals == std::string_view::npos) return {&option, std::nullopt};
      return {&option, std::string(word.substr(equals + 1))};
    }
  }
  const bool is_joined = word.starts_with("-l") || word.starts_with("-L") ||
                         (word.starts_with("-t") && parse_number(word.substr(2))) ||
                         (word.starts_with("-x") && driver == Driver::clang);
  if (!is_joined || word.size() == 2) return {};
  return {match_option(word.substr(0, 2), driver).option, std::string(word.substr(2))};
}

}  // namespace cuda_budget
