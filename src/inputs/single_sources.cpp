#include "inputs/single_sources.hpp"

#include "compiler/side_commands.hpp"
#include "compiler/toolchain.hpp"
#include "compiler/toolkit.hpp"
#include "gate/store.hpp"
#include "os/console.hpp"
#include "stored/foreign_files.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

std::vector<Path> databases_for(const Path& source) {
  const Path top =
      work_tree_of(source.parent_path())
          .value_or(source.is_within(current_folder()) ? current_folder() : source.parent_path());
  std::vector<Path> folders;
  for (Path each = source.parent_path(); each.is_within(top); each = each.parent_path()) {
    folders.push_back(each);
    for (const Path& inner : list_folder(each)) {
      if (!contains(inner.filename().string(), "build") || !is_folder(inner)) continue;
      folders.push_back(inner);
      append(folders, list_folder(inner));
    }
    if (!each.has_relative_path()) break;
  }
  for (Path& folder : folders) folder /= "compile_commands.json";
  std::erase_if(folders, [](const Path& file) { return !is_file(file); });
  return folders;
}

std::optional<Invocation> command_in_database(const Path& source, Trust trust) {
  for (const Path& file : databases_for(source)) {
    for (const Command& command : parse_compile_database(read_file(file), file)) {
      if (!contains(join(command.words, " "), source.filename().string())) continue;
      Invocation compile = parse_invocation(command);
      if (!compile.is_cuda() || compile.sources.size() != 1 ||
          real_path(compile.sources[0]) != real_path(source))
        continue;
      bar_unless_trusted(compile, trust, {file.parent_path(), file.parent_path()});
      if (compile.barred)
        fail(
            "the command for {} in {} is not known to be safe to run. If you trust that file, add "
            "--trust",
            source.string(), file.string());
      print_notice(formatted("compiling {} with the flags in {}", source.filename().string(),
                             file.string()));
      return compile;
    }
  }
  return std::nullopt;
}

}  // namespace

CompiledSource compile_source(const Path& source, const std::vector<Arch>& archs,
                              const Roots& roots, Trust trust, ProbeRunner& probes) {
  if (!is_file(source)) fail("cannot read {}: there is no such file", source.string());
  const bool is_ptx = source.extension() == ".ptx";
  const std::optional<Invocation> known =
      is_ptx ? std::nullopt : command_in_database(source, trust);
  if (!known && !find_program(default_nvcc()))
    fail("{} must be compiled, and no nvcc was found in CUDACXX, on the PATH or under CUDA_PATH",
         source.string());
  const Invocation plain = known.value_or(
      parse_invocation({current_folder(), {default_nvcc(), "-c", source}}, {default_nvcc()}));
  Words options = archs.empty() ? plain.arch_flags : Words{};
  for (const Arch& arch : archs)
    options.push_back(plain.driver == Driver::clang ? "--cuda-gpu-arch=" + arch.name()
                                                    : nvcc_code_option({}, arch));
  Path object = roots.build / (source.filename().string() + ".o");
  for (int nth = 2; is_file(object); ++nth)
    object = roots.build / formatted("{}.{}.o", source.filename().string(), nth);
  append(options, is_ptx ? Words{"-fatbin"}
                         : toolchain_of(plain).object_options(plain.relocatable || plain.lto));
  append(options, {source, "-o", object});
  const Invocation compile =
      parse_invocation(plain.with_options(options), {plain.compiler()}, Flags::as_written);
  const Rerun result = run_for_figures(probes, compile);
  if (!result.exit.ok())
    return {object, FailedCommand{source.filename(), compile, result.log, result.exit}};
  // PTX has no source that a fix could be tried on.
  write_object_record(
      object, record_of(object, is_ptx ? std::nullopt : std::optional(compile), result.log, roots));
  return {object};
}

}  // namespace cuda_budget
