// cuda-budget-launcher: runs a compile or link, and hands what ptxas and nvlink said to the gate.
#include <algorithm>

#include "compiler/log_reader.hpp"
#include "compiler/side_commands.hpp"
#include "compiler/toolkit.hpp"
#include "gate/after_command.hpp"
#include "gate/libraries.hpp"
#include "os/console.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

constexpr std::string_view usage =
    R"(Usage: cuda-budget-launcher [LAUNCHER...] nvcc|clang++|nvlink ARGS...

Runs the command and ends as it did. It writes <object>.budget.json beside each object, and
explains a compile or link that ptxas, nvlink or the host linker refuses.
Any other command is passed straight through. A link to it that is named nvcc stands for the next
nvcc on the PATH.

Examples:
  cmake -B build -DCMAKE_CUDA_COMPILER_LAUNCHER=cuda-budget-launcher
  make NVCC="cuda-budget-launcher nvcc"
  cuda-budget-launcher ccache nvcc -arch=sm_90 -dc solver.cu

To explain a failure it runs parts of the command again. CUDA_BUDGET_PROBE=OFF forbids that.
)";

constexpr const char* watched_variable = "CUDA_BUDGET_WATCHED";

/// Takes the CMake package's options off the front of the command line.
Wiring take_wiring(Words& words) {
  Wiring wiring;
  auto word = words.begin();
  for (; word != words.end() && word->starts_with("--") && contains(*word, "="); ++word) {
    const std::string name = word->substr(0, word->find('='));
    const std::string value = word->substr(name.size() + 1);
    if (name == "--state") wiring.state = StatePaths(value);
    if (name == "--source-root") wiring.source_root = value;
    if (name == "--nvcc") wiring.nvcc = value;
    if (name == "--target") wiring.target = value;
    if (name == "--plan") wiring.plan = value;
  }
  words.erase(words.begin(), word);
  return wiring;
}

/// CMake names files through any symbolic links in the build folder's path, and so must we.
Path working_folder(const Wiring& wiring) {
  Path physical = current_folder();
  if (!wiring.state) return physical;
  const Path build = wiring.roots().build;
  const Path real = real_path(build);
  return physical.is_within(real) ? resolve(physical.lexically_relative(real), build) : physical;
}

/// There is none if the command cannot be ours, or cannot be read.
std::optional<Invocation> read_command(const Wiring& wiring, const Words& words) {
  const Compilers compilers = wiring.compilers();
  if (!wiring.plan && find_compiler(words, compilers).driver == Driver::host) return std::nullopt;
  try {
    return parse_invocation({working_folder(wiring), words}, compilers);
  } catch (const std::exception& error) {
    print_warning(error.what());
    return std::nullopt;
  }
}

/// In a build that CMake has wired, the host linker's command is ours too.
bool is_watched(const Invocation& command) {
  const bool is_host_link = command.phase == Phase::link && command.output;
  return command.phase != Phase::other && (command.is_cuda() || is_host_link);
}

std::optional<Plan> library_to_complete(const Wiring& wiring, const Invocation& command) {
  if (command.sources.empty() && is_watched(command)) return std::nullopt;
  try {
    return plan_of_library(wiring, command);
  } catch (const std::exception& error) {
    print_warning(error.what());
    return std::nullopt;
  }
}

Exit run_unwatched(const Words& words) {
  return run({{}, words}, [](std::string_view chunk) { print(Stream::error, chunk); });
}

/// Only ptxas's log has the spills. The option is stored with any PTX or LTO code, and would make
/// other people's links talk, so it is added only where ptxas runs now.
bool needs_verbose(const Wiring& wiring, const Invocation& command) {
  if (!command.is_cuda() || command.verbose || !command.makes_machine_code) return false;
  return !command.sources.empty() || (wiring.state && command.phase == Phase::device_link);
}

Outcome run_watched(const Wiring& wiring, Invocation command) {
  const auto started = std::chrono::system_clock::now();
  Command real = command.command;
  real.folder.clear();
  if (needs_verbose(wiring, command)) append(real.words, figure_options(command));
  set_environment(watched_variable, "1");
  LogReader reader(!command.verbose && command.is_cuda());
  const Exit exit =
      run(real, [&](std::string_view chunk) { print(Stream::error, reader.feed(chunk)); });
  print(Stream::error, reader.finish());
  survive_file_size_limit();
  ToolchainLog log = log_of(reader, command);
  return {std::move(command), std::move(log), exit, started};
}

Exit finish_link(const Wiring& wiring, const Outcome& outcome) {
  try {
    if (after_link(wiring, outcome)) return {};
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  remove_file(outcome.command.linked_file());
  return {1, 0};
}

/// `is_checked_next` says that a budget is still to be judged, so that a crash must not pass.
Exit launch(const Wiring& wiring, Invocation command, bool is_checked_next) {
  const Outcome outcome = run_watched(wiring, std::move(command));
  if (outcome.exit.ok() && outcome.command.sources.empty()) return finish_link(wiring, outcome);
  try {
    if (outcome.exit.ok()) {
      // The object is good. Whatever happens to us from here on must not fail its compile.
      if (!is_checked_next)
        exit_successfully_on_crash("cuda-budget: warning: crashed while writing a record\n");
      after_compile(wiring, outcome);
    } else {
      after_failure(wiring, outcome);
    }
  } catch (const std::exception& error) {
    print_warning(error.what());
  }
  return outcome.exit;
}

/// Under the name `nvcc`, the launcher stands in front of the next program of that name.
Path nvcc_behind_us() {
  const Path own = real_path("/proc/self/exe");
  std::vector<Path> all = all_toolkit_programs("nvcc");
  for (const char* root : {"CUDA_HOME", "CUDA_PATH"})
    all.push_back(Path(environment(root)) / "bin/nvcc");
  for (const Path& nvcc : all) {
    if (nvcc.is_absolute() && is_file(nvcc) && real_path(nvcc) != own) return nvcc;
  }
  fail("no other nvcc was found on the PATH, in CUDACXX, or under CUDA_HOME or CUDA_PATH");
}

int launcher_main(Words words) {
  const Wiring wiring = take_wiring(words);
  if (words.empty() || words.front() == "--help" || words.front() == "-h") {
    print(words.empty() ? Stream::error : Stream::output, usage);
    return words.empty() ? 2 : 0;
  }
  if (words.front() == "--version") {
    print(Stream::output, "cuda-budget-launcher " CUDA_BUDGET_VERSION "\n");
    return 0;
  }
  // A project may set a tool such as ranlib to the shell's `:`, which is no program.
  if (words.front() == ":") words.front() = "true";
  words = with_assignments_applied(std::move(words));

  // The compiler that one launcher runs may be another in the guise of nvcc.
  if (!wiring.state && !environment(watched_variable).empty()) replace_this_process(words);
  const auto command = read_command(wiring, words);
  const auto library = command ? library_to_complete(wiring, *command) : std::nullopt;
  if (!command || !(library || is_watched(*command))) replace_this_process(words);
  const auto run_command = [&] {
    return is_watched(*command) ? launch(wiring, *command, library.has_value())
                                : run_unwatched(words);
  };
  try {
    exit_as_child_did(library ? run_for_library(*library, *command, run_command) : run_command());
  } catch (const Interrupted& interrupted) {
    exit_as_child_did({0, interrupted.signal});
  }
}

}  // namespace
}  // namespace cuda_budget

int main(int argc, char** argv) {
  try {
    cuda_budget::Words words(argv + 1, argv + argc);
    if (cuda_budget::Path(*argv).filename() == "nvcc")
      words.insert(words.begin(), cuda_budget::nvcc_behind_us());
    return cuda_budget::launcher_main(std::move(words));
  } catch (const std::exception& error) {
    cuda_budget::print_warning(error.what());
    return 1;
  }
}
