// From CUDA 12.9 on, ptxas marks each instruction that spills or refills a register, and nvlink
// keeps the marks. From sm_70 on an instruction is 16 bytes: its low 12 bits are the operation, and
// bits 73 to 75 the width of an access. The marked widths add up to what `ptxas -v` prints, with
// two exceptions, in which they are only a lower bound. (The log has a gap of its own: it leaves
// out what ptxas's helpers spill.)
//
// - A device function's saves of its caller's registers count as spills, and may have no mark.
// - The record of marks has a 16-bit length, which wraps past 8,191 marks.
//
// The tests hold this against ptxas's log.
#include "binary/device/spill_marks.hpp"

#include <algorithm>
#include <array>

#include "binary/bytes.hpp"
#include "names/names.hpp"

namespace cuda_budget {
namespace {

constexpr Size instruction_bytes = 16;
constexpr Size marks_in_a_full_record = 8192;

enum class Access : std::uint16_t {
  frame_store = 0x387,
  frame_load = 0x983,
  shared_store = 0x388,
  shared_load = 0x984,
};

inline Access access_at(std::string_view code, Size offset) {
  return static_cast<Access>(load<std::uint16_t>(code, offset, "code") & 0xfffU);
}

/// Returns, in order, the offset of each instruction that has a mark or uses the frame.
std::vector<Size> candidates_in(std::string_view code, const std::vector<std::uint32_t>& marks) {
  std::vector<Size> offsets;
  for (auto rest = code; rest.size() >= instruction_bytes; rest.remove_prefix(instruction_bytes)) {
    const Access access = access_at(rest, 0);
    if (access == Access::frame_store || access == Access::frame_load)
      offsets.push_back(offset_in(code, rest));
  }
  std::ranges::copy_if(marks, std::back_inserter(offsets), [&](Size at) {
    return at % instruction_bytes == 0 && at + instruction_bytes <= code.size();
  });
  std::ranges::sort(offsets);
  offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
  return offsets;
}

struct Tally {
  Spills marked;
  Size unmarked_stores = 0;
  Size unmarked_accesses = 0;
  bool to_shared = false;

  void add(std::string_view instruction, bool is_marked) {
    constexpr auto widths = std::to_array<Size>({1, 1, 2, 2, 4, 8, 16, 16});
    const Access access = access_at(instruction, 0);
    const bool in_shared = access == Access::shared_store || access == Access::shared_load;
    const bool is_store = access == Access::frame_store || access == Access::shared_store;
    if (in_shared ? !is_marked : !is_store && access != Access::frame_load) return;
    const Size width = widths.at((load<std::uint8_t>(instruction, 9, "code") >> 1U) & 7U);
    if (is_marked) {
      (is_store ? marked.stores : marked.loads) += width;
      to_shared |= in_shared;
    } else {
      ++unmarked_accesses;
      if (is_store) unmarked_stores += width;
    }
  }
};

/// ptxas's helpers have no variables, so whatever they keep in the frame is a spill.
bool is_helper(const EmbeddedCallee& callee) { return contains(callee.mangled, "__cuda_sm"); }

/// Returns a tally for each embedded callee, and the function's own last. The maths library's
/// functions count with the function, as they do in ptxas's log.
std::vector<Tally> tallies_of(const MarkedCode& code, const Function& function) {
  const std::size_t own = code.embedded.size();
  std::vector<std::size_t> callees;
  for (std::size_t i = 0; i < own; ++i) {
    const EmbeddedCallee& callee = function.embedded.at(i);
    if (is_helper(callee) || !is_toolkit_name(callee.mangled)) callees.push_back(i);
  }
  std::ranges::sort(callees, {}, [&](std::size_t i) { return code.embedded[i].offset; });
  std::vector<std::uint32_t> marks = code.marks;
  std::ranges::sort(marks);

  std::vector<Tally> tallies(own + 1);
  auto callee = callees.begin();
  auto mark = marks.begin();
  for (const Size at : candidates_in(code.bytes, marks)) {
    const auto is_behind = [&](const MarkedCode::Range& range) {
      return range.offset + range.size <= at;
    };
    while (callee != callees.end() && is_behind(code.embedded[*callee])) ++callee;
    while (mark != marks.end() && *mark < at) ++mark;
    const bool in_callee = callee != callees.end() && code.embedded[*callee].offset <= at;
    const bool is_spill = (mark != marks.end() && *mark == at) ||
                          (in_callee && is_helper(function.embedded[*callee]));
    tallies[in_callee ? *callee : own].add(code.bytes.substr(at, instruction_bytes), is_spill);
  }
  return tallies;
}

bool needs_no_stack(const Image& image, const Function& function) {
  if (function.keeps_own_callees()) return false;
  return function.frame == 0 || (function.kernel && !image.relocatable && function.stack == 0);
}

}  // namespace

void read_spills(const Image& image, const MarkedCode& code, Function& function) {
  if (code.marks.empty() && needs_no_stack(image, function)) {
    function.spills = Spills{};
    return;
  }
  // The encoding is known from sm_70 to the newest architecture of the table. Later code is read
  // only where it has marks, and these turn out to be on instructions that are known.
  const bool is_known = image.arch.number <= known_archs().back().number;
  if (image.arch.number < 70 || (!is_known && code.marks.empty())) return;
  const std::vector<Tally> tallies = tallies_of(code, function);
  Size unmarked_accesses = 0;
  Size marked_bytes = 0;
  Size all_stores = 0;
  for (const Tally& tally : tallies) {
    unmarked_accesses += tally.unmarked_accesses;
    marked_bytes += tally.marked.stores + tally.marked.loads;
    all_stores += tally.marked.stores + tally.unmarked_stores;
    function.spills_to_shared |= tally.to_shared;
  }
  if (!code.marks.empty() && marked_bytes == 0) return;
  function.frame_stores = all_stores;

  const bool toolkit_marks =
      !code.marks.empty() || (image.toolkit && !toolkit_before(image.toolkit, {12, 9}));
  // A link's result bears the linker's version, and may hold code from an older ptxas.
  const bool all_marked =
      unmarked_accesses < marks_in_a_full_record && (!code.marks.empty() || !image.from_nvlink);
  const auto spills_of = [&](const Tally& tally, bool is_kernel) -> std::optional<Spills> {
    if (!toolkit_marks && tally.unmarked_stores > 0) return std::nullopt;
    return Spills{tally.marked.stores, tally.marked.loads,
                  is_kernel && all_marked ? 0 : tally.unmarked_stores};
  };
  function.spills = spills_of(tallies.back(), function.kernel);
  for (std::size_t i = 0; i < function.embedded.size(); ++i) {
    EmbeddedCallee& callee = function.embedded[i];
    if (!is_toolkit_name(callee.mangled)) callee.spills = spills_of(tallies[i], false);
    if (is_helper(callee)) function.helper_spills += tallies[i].marked;
  }
  if (function.spills) *function.spills += function.helper_spills;
}

}  // namespace cuda_budget
