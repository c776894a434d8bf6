// Text in; facts and the text that should still be printed out. No I/O.
#pragma once

#include <string>
#include <string_view>

#include "model/toolchain_log.hpp"

namespace cuda_budget {

class LogReader {
 public:
  /// `hide_verbose`: hold back the lines that `ptxas -v` adds.
  explicit LogReader(bool hide_verbose) : hide_verbose_(hide_verbose) {}

  /// Takes any piece of the output and returns what can be printed now.
  std::string feed(std::string_view chunk);
  /// Returns the rest, after the last piece.
  std::string finish();
  [[nodiscard]] const ToolchainLog& log() const { return log_; }

 private:
  void end_line(std::string& printable);
  bool read_verbose(std::string_view line);
  void read_message(std::string_view line);
  PtxasRun& current_run();

  bool hide_verbose_;
  std::string line_;
  std::size_t printed_ = 0;  ///< how much of line_ has gone out
  std::string kernel_;
  /// ptxas prints its messages before it names the architecture.
  std::size_t first_without_arch_ = 0;
  std::vector<PerfWarning> perf_warnings_;  ///< They come before the figures of their run.
  ToolchainLog log_;
};

}  // namespace cuda_budget
