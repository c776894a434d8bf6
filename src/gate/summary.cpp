// Were each of a thousand targets with a warning to rewrite the page, it would be written a
// thousand times. So in a large build, reports are added to the page's end until they fill the room
// that its last whole writing allowed. index.arrears lists the plans whose reports are still to be
// added. index.room holds how many reports and bytes may be, and the state of the page's file.
#include "gate/summary.hpp"

#include <deque>
#include <set>
#include <sstream>

#include <fmt/format.h>

#include "gate/marks.hpp"
#include "render/html.hpp"
#include "stored/json.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

/// One target in this many may have its report added before the page is written whole again.
constexpr std::size_t targets_to_an_addition = 8;

struct Room {
  std::size_t reports = 0;
  std::size_t bytes = 0;
};

/// There is no room in a page that is not as we left it.
Room read_room(const StatePaths& state) {
  std::istringstream text(is_file(state.index_room()) ? read_file(state.index_room()) : "");
  Room room;
  std::string page_state;
  text >> room.reports >> room.bytes >> page_state;
  return page_state == checksum(file_state(state.index())) ? room : Room{};
}

void note_index_is_current(const StatePaths& state, const Room& room) {
  write_atomically(state.index_room(), fmt::format("{} {} {}\n", room.reports, room.bytes,
                                                   checksum(file_state(state.index()))));
  discard_file(state.index_arrears());
}

/// What the page shows of some targets, with the files that hold it.
struct Shown {
  std::deque<MappedFile> files;
  PageData data;

  void add(const Plan& plan) {
    const Path report = plan.paths.report();
    if (!is_file(report)) {
      if (plan.coverage != Coverage::required && is_checked(plan)) return;
      data.pending.push_back(
          {plan.name, plan.config,
           plan.mode == Mode::off ? "CUDA_BUDGET_MODE is OFF" : "not built yet"});
      return;
    }
    const std::string_view text = files.emplace_back(report).bytes();
    try {
      parse_verdict(text, report.string());  // One damaged report would blank the whole page.
      data.reports.push_back(text);
    } catch (const Error& error) {
      trace("the summary leaves out a report: {}", error.what());
      data.pending.push_back(
          {plan.name, plan.config, "its report is damaged; build the target cuda_budget"});
    }
  }
};

bool write_whole(const StatePaths& state) {
  const std::vector<Plan> plans = read_plans(state);
  if (plans.empty()) return false;
  Shown shown;
  for (const Plan& plan : plans) shown.add(plan);
  const std::string page = to_html(shown.data);
  write_atomically(state.index(), page);
  note_index_is_current(state, {plans.size() / targets_to_an_addition, page.size()});
  return !shown.data.reports.empty() || !shown.data.pending.empty();
}

/// Returns false if the page must be written whole instead.
bool add_arrears(const StatePaths& state) {
  if (!is_file(state.index_arrears())) return true;  // A parallel job has added them.
  const Room room = read_room(state);
  const std::string listing = read_file(state.index_arrears());
  const auto lines = split(trim(listing), '\n');
  const std::set<std::string_view> plans(lines.begin(), lines.end());
  if (plans.size() > room.reports) return false;
  Shown shown;
  for (const std::string_view plan : plans) shown.add(read_plan(state.folder() / plan));
  const std::string addition = to_html_addition(shown.data);
  if (shown.data.reports.size() != plans.size() || addition.size() > room.bytes) return false;
  append_to_file(state.index(), addition);
  note_index_is_current(state, {room.reports - plans.size(), room.bytes - addition.size()});
  return true;
}

}  // namespace

bool write_index(const StatePaths& state) {
  const FileLock lock(state.index_lock());
  return write_whole(state);
}

void note_index_lacks(const Plan& plan) {
  const StatePaths state = plan.paths.state();
  const Path& file = plan.paths.plan();
  const FileLock lock(state.index_lock());
  append_to_file(state.index_arrears(),
                 (file.parent_path().filename() / file.filename()).string() + "\n");
}

void update_index(const StatePaths& state) {
  const FileLock lock(state.index_lock());
  if (!add_arrears(state)) write_whole(state);
}

}  // namespace cuda_budget
