// Boost.Process does not serve here: it runs arguments together if one ends with a backslash.
#include "os/process.hpp"

#include <array>
#include <cstdlib>
#include <mutex>

#include "os/win32.hpp"
#include "support/error.hpp"

namespace cuda_budget {
namespace {

struct Child {
  Handle job;  ///< Closing it ends the child and all that the child started.
  Handle process;
  Handle output;
  DWORD error = 0;  ///< Why it did not start, or 0.
};

Handle job_that_ends_with_us() {
  Handle job(::CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  if (!job || !::SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits,
                                         sizeof limits)) {
    fail("cannot make a job for a process: {}", error_text());
  }
  return job;
}

Child start(const Path& program, const Command& command) {
  std::string line = shell_word(program.system_string());
  for (std::size_t i = 1; i < command.words.size(); ++i) line += " " + shell_word(command.words[i]);
  // A child inherits every handle that is open for it, so another thread's must not be.
  static std::mutex starting;
  const std::scoped_lock lock(starting);
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  HANDLE ours = nullptr;
  HANDLE theirs = nullptr;
  if (!::CreatePipe(&ours, &theirs, &inherited, 1U << 20U)) {
    fail("cannot make a pipe: {}", error_text());
  }
  const Handle their_end(theirs);
  Child child{job_that_ends_with_us(), {}, Handle(ours)};
  ::SetHandleInformation(ours, HANDLE_FLAG_INHERIT, 0);
  const Handle no_input(::CreateFileW(L"NUL", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE,
                                      &inherited, OPEN_EXISTING, 0, nullptr));
  STARTUPINFOW streams{};
  streams.cb = sizeof streams;
  streams.dwFlags = STARTF_USESTDHANDLES;
  streams.hStdInput = no_input.get();
  streams.hStdOutput = streams.hStdError = theirs;
  PROCESS_INFORMATION made{};
  if (!::CreateProcessW(program.for_system(), widen(line).data(), nullptr, nullptr, TRUE,
                        CREATE_SUSPENDED, nullptr,
                        command.folder.empty() ? nullptr : command.folder.for_system(), &streams,
                        &made)) {
    child.error = ::GetLastError();
    return child;
  }
  child.process = Handle(made.hProcess);
  ::AssignProcessToJobObject(child.job.get(), made.hProcess);
  ::ResumeThread(Handle(made.hThread).get());
  return child;
}

/// Reads until the pipe is quiet after the child has ended, since a server that the child started
/// may hold the pipe open. Returns false if the deadline came first.
bool drain(const Child& child, Deadline deadline, std::string& output) {
  constexpr DWORD check_every_ms = 10;
  std::array<char, 16384> buffer{};
  for (bool ended = false;;) {
    if (!ended && deadline && std::chrono::steady_clock::now() >= *deadline) return false;
    DWORD count = 0;
    if (::PeekNamedPipe(child.output.get(), nullptr, 0, nullptr, &count, nullptr) && count > 0 &&
        ::ReadFile(child.output.get(), buffer.data(), buffer.size(), &count, nullptr)) {
      output.append(buffer.data(), count);
    } else if (ended) {
      return true;
    } else {
      ended = ::WaitForSingleObject(child.process.get(), check_every_ms) != WAIT_TIMEOUT;
    }
  }
}

}  // namespace

std::optional<Path> find_program(const std::string& name, const Path& folder) {
  // A batch file is never taken: its shell would read the arguments as commands.
  const Path file = lower(name).ends_with(".exe") ? name : name + ".exe";
  if (file.has_parent_path()) {
    return is_file(folder / file) ? std::optional(resolve(folder / file)) : std::nullopt;
  }
  const std::string search_path = replace_all(environment("PATH"), "\"", "");
  for (const std::string_view entry : split(search_path, ';')) {
    if (!entry.empty() && is_file(Path(entry) / file)) return resolve(Path(entry) / file);
  }
  return std::nullopt;
}

bool Exit::by_arithmetic_fault() const {
  return static_cast<DWORD>(code) == STATUS_INTEGER_DIVIDE_BY_ZERO;
}

Captured capture(const Command& command, Deadline deadline) {
  const auto program = find_program(command.words.front(), command.folder);
  const Child child = program ? start(*program, command) : Child{{}, {}, {}, ERROR_FILE_NOT_FOUND};
  Captured result;
  if (child.error != 0) {
    result.output = formatted("cuda-budget: cannot run {}: {}\n", command.words.front(),
                              error_text(child.error));
    result.exit.code = program ? 126 : 127;
    return result;
  }
  result.out_of_time = !drain(child, deadline, result.output);
  if (result.out_of_time) {
    ::TerminateJobObject(child.job.get(), 1);
    ::TerminateProcess(child.process.get(), 1);
    ::WaitForSingleObject(child.process.get(), INFINITE);
  }
  DWORD code = 1;
  ::GetExitCodeProcess(child.process.get(), &code);
  result.exit.code = static_cast<int>(code);
  std::erase(result.output, '\r');
  return result;
}

// Windows has no such limit, and its heap no such setting.
void survive_file_size_limit() {}
void keep_freed_memory() {}

void exit_as_child_did(const Exit& exit) { std::_Exit(exit.code); }

}  // namespace cuda_budget
