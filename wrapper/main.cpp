// cuda-budget-launcher: runs a compile or link, and hands what ptxas and nvlink said to the gate.
#include <algorithm>

#include "compiler/log_reader.hpp"
#include "compiler/side_commands.hpp"
#include "os/console.hpp"
#include "os/memory.hpp"
#include "steps/after_command.hpp"

namespace cuda_budget {
namespace {

constexpr std::string_view usage = R"(Usage: cuda-budget-launcher [LAUNCHER...] nvcc ARGS...

Runs the command and ends as it did. It writes <object>.budget.json beside each object, and
explains a compile or link that fails over constants, registers, shared memory or arguments.
Any other command is passed straight through.

Examples:
  cmake -B build -DCMAKE_CUDA_COMPILER_LAUNCHER=cuda-budget-launcher
  make NVCC="cuda-budget-launcher nvcc"
  cuda-budget-launcher ccache nvcc -arch=sm_90 -dc solver.cu

Explaining a failed -dlto link repeats it. Set CUDA_BUDGET_PROBE=OFF to skip that.
)";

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
  Path physical = std::filesystem::current_path();
  if (!wiring.state) return physical;
  const Path build = wiring.roots().build;
  const Path below = physical.lexically_relative(std::filesystem::weakly_canonical(build));
  return below.empty() || *below.begin() == ".." ? physical : resolve(below, build);
}

/// None if there is nothing for us in the command.
std::optional<Invocation> command_to_watch(const Wiring& wiring, const Words& words) {
  // In a build that CMake has wired, the host linker's command is ours too.
  const bool may_be_host_link = wiring.state && std::ranges::find(words, "-c") == words.end();
  if (!find_nvcc(words, wiring.nvcc) && !may_be_host_link) return std::nullopt;
  try {
    Invocation command = parse_invocation({working_folder(wiring), words}, wiring.nvcc);
    const bool is_host_link = command.phase == Phase::link && command.output;
    if (command.phase != Phase::other && (command.is_cuda() || is_host_link)) return command;
  } catch (const std::exception& error) {
    print_warning(error.what());
  }
  return std::nullopt;
}

/// Only ptxas's log has the spills. The option is stored with any PTX or LTO code, and would make
/// other people's links talk, so it is added only where ptxas runs now.
bool needs_verbose(const Wiring& wiring, const Invocation& command) {
  if (!command.is_cuda() || command.verbose || !command.makes_machine_code) return false;
  return !command.sources.empty() || (wiring.state && command.phase == Phase::device_link);
}

Outcome run_watched(const Wiring& wiring, Invocation command) {
  Command real = command.command;
  real.folder.clear();
  if (needs_verbose(wiring, command)) real = with_ptxas_figures(real);
  LogReader reader(!command.verbose && command.is_cuda());
  const Exit exit =
      run(real, [&](std::string_view chunk) { print(Stream::error, reader.feed(chunk)); });
  print(Stream::error, reader.finish());
  survive_file_size_limit();
  return {std::move(command), reader.log(), exit};
}

Exit finish_link(const Wiring& wiring, const Outcome& outcome) {
  keep_freed_memory();
  try {
    if (after_link(wiring, outcome)) return {};
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  remove_file(outcome.command.linked_file());
  return {1, 0};
}

Exit launch(const Wiring& wiring, Invocation command) {
  const Outcome outcome = run_watched(wiring, std::move(command));
  if (outcome.exit.ok() && outcome.command.sources.empty()) return finish_link(wiring, outcome);
  try {
    if (outcome.exit.ok()) {
      // The object is good. Whatever happens to us from here on must not fail its compile.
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
  auto command = command_to_watch(wiring, words);
  if (!command) replace_this_process(words);
  try {
    exit_as_child_did(launch(wiring, std::move(*command)));
  } catch (const Interrupted& interrupted) {
    exit_as_child_did({0, interrupted.signal});
  }
}

}  // namespace
}  // namespace cuda_budget

int main(int argc, char** argv) {
  try {
    return cuda_budget::launcher_main({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    cuda_budget::print_warning(error.what());
    return 1;
  }
}
