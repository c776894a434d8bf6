// Running other programs, from any thread. A signal that asks us to stop is passed on to every
// child that is running.
//
// Windows has no launcher, and so lacks what only that calls: run(), replace_this_process(),
// set_environment(), with_assignments_applied() and exit_successfully_on_crash().
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "os/command.hpp"

namespace cuda_budget {

struct Exit {
  int code = 0;
  int signal = 0;  ///< The signal that ended the process, or 0.
  [[nodiscard]] bool ok() const { return code == 0 && signal == 0; }
  /// Whether the process, or one that it ran through a shell, died of an arithmetic fault.
  [[nodiscard]] bool by_arithmetic_fault() const;
};

/// This is thrown once the child of an interrupted run has ended. It is not a std::exception, so
/// that it passes the handlers which carry on after our own faults, and reaches main().
struct Interrupted {
  int signal;
};

/// Looks for a program as a shell in `folder` would.
std::optional<Path> find_program(const std::string& name, const Path& folder = {});

/// A shell takes leading `NAME=value` words as environment, and CMake launchers rely on that.
/// Returns such a command with `env` before it. The functions below do this by themselves.
Words with_assignments_applied(Words words);

/// Runs the command, and hands its standard error to `on_error_output` as it comes. The other
/// streams are ours. A program that cannot start ends with 126 or 127 and a message, as in a shell.
Exit run(const Command& command, const std::function<void(std::string_view)>& on_error_output);

using Deadline = std::optional<std::chrono::steady_clock::time_point>;

struct Captured {
  Exit exit;
  std::string output;  ///< Standard output and standard error together.
  bool out_of_time = false;
};
/// Runs the command with no input and keeps what it prints. At the deadline, the command is killed
/// along with everything that it started.
Captured capture(const Command& command, Deadline deadline = {});

/// Sets a variable for this process and its children. No other thread may be running.
void set_environment(const char* name, const char* value);
/// Runs the command in place of this process.
[[noreturn]] void replace_this_process(const Words& words);
/// Ends this process with the same status or signal.
[[noreturn]] void exit_as_child_did(const Exit& exit);

/// Makes a write past the file size limit an error that can be reported, in place of a signal.
void survive_file_size_limit();
/// Tells the allocator to keep what is freed. Reading thousands of cubins would otherwise hand the
/// same pages back and forth, which takes a twentieth of the time.
void keep_freed_memory();
/// From now on, a crash prints `message` and ends this process with success.
void exit_successfully_on_crash(const char* message);

}  // namespace cuda_budget
