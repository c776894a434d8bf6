#include "os/process.hpp"

#include <malloc.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <system_error>
#include <utility>  // Boost.Asio 1.74 uses std::exchange without it.

#include <boost/version.hpp>

// Only v1 of Boost.Process is in every Boost that we support. It is header-only with
// std::filesystem.
#define BOOST_PROCESS_USE_STD_FS
#if BOOST_VERSION >= 108600
#include <boost/process/v1/args.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/group.hpp>
#include <boost/process/v1/io.hpp>
#include <boost/process/v1/pipe.hpp>
#include <boost/process/v1/start_dir.hpp>
namespace bp = boost::process::v1;
#else
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/group.hpp>
#include <boost/process/io.hpp>
#include <boost/process/pipe.hpp>
#include <boost/process/start_dir.hpp>
namespace bp = boost::process;
#endif

#include <fcntl.h>

#include "os/posix.hpp"
#include "support/error.hpp"

namespace cuda_budget {
namespace {

constexpr std::array stop_signals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

// A signal handler can reach nothing but globals. A negative entry names a process group.
std::array<std::atomic<pid_t>, 64> running_children{};
std::atomic<int> stop_request = 0;
std::atomic<const char*> crash_message = nullptr;

/// A child in our own group has usually had the signal too, and a second one would stop nvcc from
/// removing its temporary files. So such a child gets it only if it still runs a second later.
void pass_signal_on(int signal) {
  const bool is_late = signal == SIGALRM;
  if (!is_late) {
    stop_request = signal;
    struct sigaction later{};
    later.sa_handler = pass_signal_on;
    later.sa_flags = SA_RESTART;
    ::sigaction(SIGALRM, &later, nullptr);
    ::alarm(1);
  }
  for (const auto& slot : running_children) {
    if (const pid_t child = slot; is_late ? child > 0 : child < 0) ::kill(child, stop_request);
  }
}

/// While any of these exists, the signals that ask us to stop go to the children instead.
class SignalRelay {
 public:
  SignalRelay() {
    const std::scoped_lock lock(mutex);
    if (users++ > 0) return;
    for (std::size_t i = 0; i < stop_signals.size(); ++i) {
      ::sigaction(stop_signals.at(i), nullptr, &previous.at(i));
      if (previous.at(i).sa_handler == SIG_IGN) continue;  // as under nohup
      struct sigaction relay{};
      relay.sa_handler = pass_signal_on;
      relay.sa_flags = SA_RESTART;
      ::sigaction(stop_signals.at(i), &relay, nullptr);
    }
  }
  ~SignalRelay() {
    if (slot_ != nullptr) *slot_ = 0;
    const std::scoped_lock lock(mutex);
    if (--users > 0) return;
    for (std::size_t i = 0; i < stop_signals.size(); ++i) {
      ::sigaction(stop_signals.at(i), &previous.at(i), nullptr);
    }
  }
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;

  void relay_to(pid_t child) {
    for (auto& slot : running_children) {
      if (pid_t free = 0; slot_ == nullptr && slot.compare_exchange_strong(free, child))
        slot_ = &slot;
    }
    if (stop_request != 0) ::kill(child, stop_request);
  }

 private:
  static inline std::mutex mutex;
  static inline int users = 0;
  static inline std::array<struct sigaction, stop_signals.size()> previous{};
  std::atomic<pid_t>* slot_ = nullptr;
};

/// Boost's own pipes stay open across exec, so another thread's child could hold one open.
bp::pipe pipe_that_closes_on_exec() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    fail("cannot make a pipe: {}", std::generic_category().message(errno));
  }
  return bp::pipe(ends[0], ends[1]);  // NOLINT(modernize-return-braced-init-list): it is explicit
}

/// Looks without reaping: Boost's own running() loses the status of a child that died by a signal.
bool has_ended(pid_t child) {
  siginfo_t status{};
  return ::waitid(P_PID, static_cast<id_t>(child), &status, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         status.si_pid != 0;
}

using OnOutput = std::function<void(std::string_view)>;

/// Reads until the pipe closes, or is quiet after the child has ended, since a daemon that the
/// child started may hold the pipe open. Returns false if the deadline came first.
bool drain(int pipe, pid_t child, Deadline deadline, const OnOutput& on_output) {
  constexpr int check_every_ms = 100;
  std::array<char, 16384> buffer{};
  for (bool ended = false;;) {
    if (!ended && deadline && std::chrono::steady_clock::now() >= *deadline) return false;
    pollfd waiting{pipe, POLLIN, 0};
    const int ready = ::poll(&waiting, 1, ended ? 0 : check_every_ms);
    if (ready == 0 && ended) return true;
    if (ready <= 0) {
      ended = has_ended(child);
      continue;
    }
    const auto count = ::read(pipe, buffer.data(), buffer.size());
    if (count == 0 || (count < 0 && errno != EINTR)) return true;
    if (count > 0) on_output({buffer.data(), static_cast<std::size_t>(count)});
  }
}

std::string cannot_run(const std::string& program, int code) {
  return formatted("cuda-budget: cannot run {}: {}\n", program,
                   std::generic_category().message(code));
}

int shell_status_for(int code) { return code == ENOENT ? 127 : 126; }

/// A child, and the pipe that it writes to.
struct Started {
  bp::pipe pipe = pipe_that_closes_on_exec();
  bp::child child;
};

/// With a `group`, the child gets no input, and its standard output goes to the pipe too.
Started start_exactly(const std::string& program, const Words& arguments, const Path& folder,
                      bp::group* group) {
  // Boost reports a failed exec through a pipe that a child of another thread must not inherit.
  static std::mutex starting;
  const std::scoped_lock lock(starting);
  Started started;
  const auto start_with = [&](auto&&... streams) {
    // Even SIGKILL to us leaves no compiler behind.
    const auto end_with_us = [](auto& /*executor*/) { ::prctl(PR_SET_PDEATHSIG, SIGTERM); };
    return bp::child(bp::exe = program, bp::args = arguments,
                     bp::start_dir = folder.empty() ? std::string(".") : folder.string(),
                     bp::extend::on_exec_setup = end_with_us, streams...);
  };
  started.child = group == nullptr ? start_with(bp::std_err > started.pipe)
                                   : start_with((bp::std_out & bp::std_err) > started.pipe,
                                                bp::std_in < bp::null, *group);
  return started;
}

/// Boost calls execve(), which refuses a script with no `#!` line. Shells and execvp() run it.
Started start(const std::string& program, Words arguments, const Path& folder, bp::group* group) {
  try {
    return start_exactly(program, arguments, folder, group);
  } catch (const bp::process_error& error) {
    if (error.code().value() != ENOEXEC) throw;
  }
  arguments.insert(arguments.begin(), program);
  return start_exactly("/bin/sh", arguments, folder, group);
}

/// Leaves the result's output empty, since that goes to `on_output`.
Captured run_child(const Command& command, bp::group* group, Deadline deadline,
                   const OnOutput& on_output) {
  const Words words = with_assignments_applied(command.words);
  const auto program = contains(words.front(), "/") ? std::optional(command.folder / words.front())
                                                    : find_program(words.front());
  Captured result;
  // If Boost cannot enter the command's folder, it runs the command in ours.
  if (!program || (!command.folder.empty() && !is_folder(command.folder))) {
    on_output(cannot_run(words.front(), ENOENT));
    result.exit.code = shell_status_for(ENOENT);
    return result;
  }
  std::signal(SIGCHLD, SIG_DFL);  // Were it ignored, the child's status would be lost.
  try {
    SignalRelay relay;
    auto [pipe, child] = start(*program, {words.begin() + 1, words.end()}, command.folder, group);
    relay.relay_to(group == nullptr ? child.id() : -child.id());
    result.out_of_time = !drain(pipe.native_source(), child.id(), deadline, on_output);
    if (result.out_of_time) group->terminate();
    child.wait();
    const int status = child.native_exit_code();
    result.exit = WIFSIGNALED(status) ? Exit{0, WTERMSIG(status)} : Exit{WEXITSTATUS(status), 0};
  } catch (const bp::process_error& error) {
    on_output(cannot_run(words.front(), error.code().value()));
    result.exit.code = shell_status_for(error.code().value());
  }
  if (stop_request != 0) {
    throw Interrupted{stop_request};  // NOLINT(bugprone-std-exception-baseclass)
  }
  return result;
}

}  // namespace

Words with_assignments_applied(Words words) {
  const auto equals = words.front().find('=');
  if (equals != std::string::npos && equals > 0 &&
      std::ranges::all_of(words.front().substr(0, equals), is_name_char)) {
    words.insert(words.begin(), "env");
  }
  return words;
}

// Boost's search_path() would need a compiled Boost.Filesystem before Boost 1.78.
std::optional<Path> find_program(const std::string& name, const Path& folder) {
  const auto runnable = [](const Path& path) {
    return is_file(path) && ::access(path.for_system(), X_OK) == 0;
  };
  if (contains(name, "/")) {
    return runnable(folder / name) ? std::optional(folder / name) : std::nullopt;
  }
  const char* search_path = std::getenv("PATH");
  for (const auto entry : split(search_path != nullptr ? search_path : "/usr/bin:/bin", ':')) {
    const Path candidate = Path(entry.empty() ? "." : entry) / name;
    if (runnable(candidate)) return std::filesystem::absolute(candidate);
  }
  return std::nullopt;
}

bool Exit::by_arithmetic_fault() const { return code == 128 + SIGFPE || signal == SIGFPE; }

Exit run(const Command& command, const std::function<void(std::string_view)>& on_error_output) {
  return run_child(command, nullptr, {}, on_error_output).exit;
}

Captured capture(const Command& command, Deadline deadline) {
  // nvcc does not pass signals on to the tools that it runs, so the whole group must get them.
  bp::group group;
  std::string output;
  Captured captured =
      run_child(command, &group, deadline, [&](std::string_view text) { output += text; });
  group.detach();
  captured.output = std::move(output);
  return captured;
}

void survive_file_size_limit() { std::signal(SIGXFSZ, SIG_IGN); }

void keep_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  mallopt(M_TOP_PAD, 4 << 20);
#endif
}

void exit_successfully_on_crash(const char* message) {
  crash_message = message;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT}) {
    std::signal(signal, [](int /*signal*/) {
      write_all(STDERR_FILENO, crash_message.load());
      std::_Exit(0);
    });
  }
}

void set_environment(const char* name, const char* value) { ::setenv(name, value, 1); }

void replace_this_process(const Words& words) {
  Words owned = with_assignments_applied(words);
  std::vector<char*> arguments;
  for (std::string& word : owned) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  ::execvp(arguments.front(), arguments.data());
  const int code = errno;
  write_all(STDERR_FILENO, cannot_run(owned.front(), code));
  std::_Exit(shell_status_for(code));
}

void exit_as_child_did(const Exit& exit) {
  if (exit.signal != 0) {
    const rlimit no_core{0, 0};  // A core of ours would replace the child's.
    ::setrlimit(RLIMIT_CORE, &no_core);
    std::signal(exit.signal, SIG_DFL);
    std::raise(exit.signal);
  }
  std::_Exit(exit.signal != 0 ? 128 + exit.signal : exit.code);
}

}  // namespace cuda_budget
