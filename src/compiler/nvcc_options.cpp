#include "compiler/nvcc_options.hpp"

#include <array>

#include "support/text.hpp"

namespace cuda_budget {
namespace {

// From `nvcc --help`. An option that is not here is kept, and so is any word after it that does not
// name a source, object or archive.
constexpr auto known_options = std::to_array<NvccOption>({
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
    {"-MF", "--dependency-output", Role::dependency_file, true},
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
    {"-Xcompiler", "--compiler-options", Role::kept, true},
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

}  // namespace

OptionMatch match_option(std::string_view word) {
  const auto equals = word.find('=');
  const std::string_view name = word.substr(0, equals);
  for (const NvccOption& option : known_options) {
    if (name != option.short_name && name != option.long_name) continue;
    if (equals == std::string_view::npos) return {&option, std::nullopt};
    return {&option, std::string(word.substr(equals + 1))};
  }
  const bool counts_threads = word.starts_with("-t") && parse_number(word.substr(2));
  if (word.starts_with("-l") || word.starts_with("-L") || counts_threads) {
    return {match_option(word.substr(0, 2)).option, std::string(word.substr(2))};
  }
  return {};
}

}  // namespace cuda_budget
