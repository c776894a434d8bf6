#include "project/trust.hpp"

#include <algorithm>
#include <array>

#include "compiler/options.hpp"
#include "compiler/toolkit.hpp"
#include "os/files.hpp"
#include "os/process.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// These are globs, and have one dash where an option may have two.
constexpr auto plain_flags = std::to_array<std::string_view>({"-I*",
                                                              "-D*",
                                                              "-U*",
                                                              "-L*",
                                                              "-O*",
                                                              "-W*",
                                                              "-isystem*",
                                                              "-include",
                                                              "-pre-include*",
                                                              "-system-include*",
                                                              "-include-path*",
                                                              "-define-macro*",
                                                              "-std",
                                                              "-std=*",
                                                              "-x",
                                                              "-x=*",
                                                              "-xcuda",
                                                              "-w",
                                                              "-v",
                                                              "-verbose",
                                                              "-g",
                                                              "-g?",
                                                              "-ggdb*",
                                                              "-gdwarf*",
                                                              "-gline-*",
                                                              "-G",
                                                              "-debug",
                                                              "-device-debug",
                                                              "-dopt*",
                                                              "-lineinfo",
                                                              "-generate-line-info",
                                                              "-t",
                                                              "-t=*",
                                                              "-t?",
                                                              "-t??",
                                                              "-threads*",
                                                              "-m64",
                                                              "-march=*",
                                                              "-mtune=*",
                                                              "-mavx*",
                                                              "-msse*",
                                                              "-mf*",
                                                              "-mno-*",
                                                              "-mcmodel=*",
                                                              "-cpu-arch*",
                                                              "-fPIC",
                                                              "-fPIE",
                                                              "-fpic",
                                                              "-fpie",
                                                              "-fno-*",
                                                              "-fopenmp",
                                                              "-fvisibility*",
                                                              "-ffast-math",
                                                              "-fexceptions",
                                                              "-frtti",
                                                              "-ffunction-sections",
                                                              "-fdata-sections",
                                                              "-fstack-protector*",
                                                              "-fdiagnostics-color*",
                                                              "-fcolor-diagnostics",
                                                              "-fgpu-*",
                                                              "-fcuda-*",
                                                              "-pthread",
                                                              "-pedantic*",
                                                              "-pipe",
                                                              "-shared",
                                                              "-forward-unknown-*",
                                                              "-allow-unsupported-compiler",
                                                              "-expt-*",
                                                              "-extended-lambda",
                                                              "-use_fast_math",
                                                              "-fmad*",
                                                              "-ftz*",
                                                              "-prec-*",
                                                              "-extra-device-vectorization",
                                                              "-restrict",
                                                              "-maxrregcount*",
                                                              "-def-load-cache*",
                                                              "-dlcm*",
                                                              "-warn-*",
                                                              "-disable-warnings",
                                                              "-suppress-*",
                                                              "-diag*",
                                                              "-display*",
                                                              "-cudart*",
                                                              "-cudadevrt*",
                                                              "-default-stream*",
                                                              "-compress*",
                                                              "-no-compress",
                                                              "-split-compile*",
                                                              "-static-global-template-stub*",
                                                              "-offload-new-driver",
                                                              "-offload-link",
                                                              "-ignore-host-info",
                                                              "-use-host-info",
                                                              "-rpath*",
                                                              "-soname*",
                                                              "-rdynamic",
                                                              "-export-dynamic",
                                                              "-as-needed",
                                                              "-no-as-needed",
                                                              "-whole-archive",
                                                              "-no-whole-archive",
                                                              "-start-group",
                                                              "-end-group",
                                                              "-gc-sections",
                                                              "-dependency-file*",
                                                              "-pie",
                                                              "-no-pie",
                                                              "-fuse-ld=gold",
                                                              "-fuse-ld=lld",
                                                              "-fuse-ld=mold"});

/// These hand their value to another tool, so each word of it is judged as a flag.
constexpr auto forwarding_flags = std::to_array<std::string_view>(
    {"-Xcompiler", "-compiler-options", "-Xptxas", "-ptxas-options", "-Xnvlink", "-nvlink-options",
     "-Xcudafe", "-Xfatbin", "-Xcuda-ptxas"});

/// nvcc hands its words to a shell.
bool could_steer_a_shell(std::string_view word) {
  return word.find_first_of("$`;|&<>\n") != std::string_view::npos;
}

bool is_plain_piece(std::string_view piece) {
  if (piece.starts_with("--")) piece.remove_prefix(1);
  if (const auto name = piece.substr(0, piece.find('=')); is_among(name, forwarding_flags))
    return is_plain_piece(piece.substr(std::min(name.size() + 1, piece.size())));
  if (!piece.starts_with('-')) return !piece.starts_with('@');
  return std::ranges::any_of(plain_flags, [&](auto glob) { return glob_matches(glob, piece); });
}

/// A shell may take out the quotes and split the word, and nvcc may split it at commas.
bool is_plain_word(std::string word) {
  if (could_steer_a_shell(word) || word.find_first_of("*?[{") != std::string::npos) return false;
  std::erase_if(word, [](char c) { return c == '"' || c == '\'' || c == '\\'; });
  std::ranges::replace_if(word, [](char c) { return c == ',' || c == '\t'; }, ' ');
  return std::ranges::all_of(split(word, ' '), is_plain_piece);
}

/// Any other program of the user's, such as a shell, might take the command's files for a script.
bool is_own_compiler(const std::string& name, const Invocation& command, const Roots& roots) {
  constexpr auto names = std::to_array<std::string_view>(
      {"nvcc", "nvlink", "ptxas", "clang", "gcc", "g++", "c++", "ccache", "launch_compiler"});
  const auto program = find_program(name, command.command.folder);
  return program && is_own_program(*program, roots) && std::ranges::any_of(names, [&](auto part) {
           return contains(program->filename().string(), part);
         });
}

/// A host link is repeated word for word, with what it hands to the linker.
Words words_for_linker(const Words& words) {
  Words handed;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!words[i].starts_with("-Xlinker") && !words[i].starts_with("--linker-options")) continue;
    if (contains(words[i], "=")) {
      handed.push_back(words[i].substr(words[i].find('=') + 1));
    } else if (i + 1 < words.size()) {
      handed.push_back(words[i + 1]);
    }
  }
  return handed;
}

bool runs_only_own_tools(const Invocation& command, const Roots& roots) {
  // A probe runs a CUDA compiler by itself, and any other through all that stands before it.
  for (std::size_t i = command.is_cuda() ? command.compiler_word : 0; i <= command.compiler_word;
       ++i) {
    if (!is_own_compiler(command.command.words.at(i), command, roots)) return false;
  }
  Words flags;
  for (std::size_t i = 0; i < command.flags.size(); ++i) {
    const std::string& flag = command.flags[i];
    const OptionMatch match = match_option(flag, command.driver);
    std::string tool;
    if (flag.starts_with("--cuda-path=")) {
      tool = flag.substr(flag.find('=') + 1) + "/bin/ptxas";
    } else if (match.option != nullptr && match.option->short_name == "-ccbin") {
      tool = match.value || i + 1 == command.flags.size() ? match.value.value_or("")
                                                          : command.flags[++i];
      if (is_folder(command.command.folder / tool)) tool += "/gcc";
    } else {
      flags.push_back(flag);
      continue;
    }
    if (could_steer_a_shell(tool) || !is_own_compiler(tool, command, roots)) return false;
  }
  if (command.phase == Phase::link) append(flags, words_for_linker(command.expanded.words));
  for (const Path& source : command.sources) flags.push_back(source);
  for (const Path& input : command.input_files()) flags.push_back(input);
  return are_plain_flags(flags) &&
         std::ranges::none_of(command.expanded.words, could_steer_a_shell);
}

}  // namespace

Trust unless_probes_are_off(Trust trust) {
  return switch_in_environment("CUDA_BUDGET_PROBE").value_or(true) ? trust : Trust::nothing;
}

void bar_unless_trusted(Invocation& command, Trust trust, const Roots& roots) {
  if (trust == Trust::all || (trust == Trust::own_tools && runs_only_own_tools(command, roots)))
    return;
  command.barred = trust == Trust::nothing ? Obstacle::probes_off : Obstacle::not_trusted;
}

bool is_own_program(const Path& program, const Roots& roots) {
  const Path real = real_path(program);
  // A compiler looks for its other programs beside the name by which it is called.
  const Path called = real_path(program.parent_path()) / program.filename();
  const Path build = real_path(roots.build);
  for (const Path& root : {build, real_path(roots.source)}) {
    if (real.is_within(root) || called.is_within(root)) return false;
  }
  for (const std::string& name : {program.filename().string(), default_nvcc()}) {
    const auto found = find_program(name);
    if (found && real_path(found->parent_path()) / found->filename() == called) return true;
  }
  const Path home = real_path(environment("HOME"));
  return std::ranges::all_of(std::array{real, called}, [&](Path shared) {
    while (shared.has_relative_path() && !build.is_within(shared)) shared = shared.parent_path();
    return !shared.has_relative_path() || home.is_within(shared);
  });
}

bool are_plain_flags(const Words& flags) { return std::ranges::all_of(flags, is_plain_word); }

}  // namespace cuda_budget
