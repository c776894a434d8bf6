// Attributes the figures of one kernel to source lines, through the functions that it calls.
#pragma once

#include <optional>
#include <vector>

#include "lines/line_activity.hpp"
#include "probe/line_finder.hpp"
#include "probe/source_files.hpp"

namespace cuda_budget {

/// How far a profile follows calls: into any file, or only into files that were compiled again
/// already.
enum class CalleeFiles : std::uint8_t { all, at_hand };

/// The locations in its results are absolute. Rows add up to the kernel's figure, or there are
/// none.
class KernelBreakdown {
 public:
  KernelBreakdown(LineFinder& finder, const VariableFinder& source, const Module& module,
                  const Kernel& kernel);

  /// The kernel's own code.
  LinedFunction& own_code() { return finder_->find(id_of(*module_, *kernel_)); }
  [[nodiscard]] const OwnerOf& owner_of() const { return owner_of_; }
  /// What has kept any of the results so far from being complete.
  [[nodiscard]] std::optional<Obstacle> obstacle() const { return obstacle_; }

  std::vector<WhereRow> registers();
  std::vector<WhereRow> spills();
  std::vector<WhereRow> stack();
  std::vector<WhereRow> code();
  std::vector<WhereRow> literals();
  /// There are rows only if the variables can be named.
  std::vector<WhereRow> shared_memory();
  /// Its lines cover the kernel and the first few functions that it calls by name.
  SourceProfile profile(CalleeFiles callees);
  /// The line of the last call through a pointer on the path of the kernel's stack.
  std::optional<Location> call_through_pointer();

 private:
  [[nodiscard]] bool is_kernel(const Share& function) const {
    return function.mangled == kernel_->mangled;
  }
  LinedFunction& code_of(const Share& function);
  const AnalysedCode* instructions_of(LinedFunction& function);
  FunctionContext context_of(const LinedFunction& function, const std::vector<Share>& path);
  /// Whether ptxas compiled the kernel and its callees as one function, with one frame.
  bool is_self_contained();
  /// Whether the function has PTX to show its variables. If not, this sets the obstacle.
  bool has_ptx(LinedFunction& function);
  void add_activity(LinedFunction& function, const AnalysedCode& analysed, LineTally& tally);
  void add_frame(LinedFunction& function, Size bytes, RowTally& tally);
  void add_whole(const Share& function, Size amount, RowTally& tally) const;
  std::vector<Share> shared_variables_in_ptx();
  using RowAdder = void (*)(const Liveness&, const FunctionContext&, RowTally&);
  std::vector<WhereRow> own_rows(RowAdder add_rows, Size total, const std::string& rest);

  LineFinder* finder_;
  const VariableFinder* source_;
  const Module* module_;
  const Kernel* kernel_;
  OwnerOf owner_of_;
  std::optional<Obstacle> obstacle_;
};

}  // namespace cuda_budget
