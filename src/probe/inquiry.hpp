// What looking into one violation of a kernel found.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "blame/blame.hpp"
#include "experiment/variant.hpp"
#include "model/code/ptx_body.hpp"
#include "model/where.hpp"

namespace cuda_budget {

/// A change that was tried, and is no fix.
struct VainTrial {
  std::string change;
  Ending ending = Ending::built;  ///< A change that was built did not meet the budget.
  Arch arch;                      ///< It is the first on which the change failed.
  bool operator==(const VainTrial&) const = default;
};

struct Inquiry {
  /// These three go into the violation. The rest serves only to word it.
  std::vector<WhereRow> where;
  std::vector<Fix> fixes;
  std::optional<Obstacle> obstacle;

  std::vector<VainTrial> in_vain;
  Size edits_tried = 0;
  /// The edit that came nearest to the budget without meeting it, and the figure that it gave.
  std::optional<std::pair<std::string, Size>> closest;
  bool lacked_time = false;   ///< Edits were worth trying, and the time for that had run out.
  bool was_searched = false;  ///< The wide search has run, so no other would find more.
  /// The most registers and static shared memory with which the kernel meets the budget.
  std::optional<Size> most_registers;
  std::optional<Size> most_shared;
  std::optional<LaunchAttributes> attributes;  ///< The kernel's own, if its PTX was seen.
  std::optional<Location> defined_at;
  bool in_library = false;   ///< The kernel's source is not the user's.
  bool debug = false;        ///< The code was compiled without optimisation, as by `-G`.
  bool outside_lto = false;  ///< The link is an LTO link, but the kernel was not compiled for it.
  std::optional<Location> spills_to_shared;  ///< The pragma that allows it.
  std::optional<Location> setmaxnreg_at;
  std::optional<Location> wgmma_at;
  std::optional<Location> pointer_call_at;  ///< The call through a pointer that closes a cycle.
  std::optional<Location> lambda_at;        ///< The lambda in the kernel's largest argument.
  std::optional<Blame> blame;
  std::vector<std::pair<Launch, WhereRow>> launches;  ///< Those that fail, each with its row.
};

}  // namespace cuda_budget
