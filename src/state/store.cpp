#include "state/store.hpp"

#include "analysis/diff.hpp"
#include "build/records.hpp"
#include "format/json.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

/// It changes when the plan, the built file or the report does.
std::string fingerprint(const Plan& plan) {
  std::string text = plan.checksum + " " CUDA_BUDGET_VERSION " " + file_state(plan.paths.report());
  for (const Path& file : plan.file ? std::vector{*plan.file} : plan.as_target().objects)
    text += " " + file_state(file);
  return checksum(text);
}

/// With no report yet, the summary shows nothing wrong, which is as good as a pass.
std::optional<Verdict> stored_verdict(const Path& report) {
  try {
    return is_file(report) ? parse_verdict(MappedFile(report).bytes(), report.string())
                           : Verdict::pass;
  } catch (const Error& error) {
    trace("the stored report is replaced: {}", error.what());
    return std::nullopt;
  }
}

}  // namespace

bool store_report(const Plan& plan, const Report& report) {
  const Path file = plan.paths.report();
  const auto before = stored_verdict(file);
  try {
    write_atomically(file, to_json(report));
  } catch (const Error&) {
    discard_file(file);  // An older one must not pass for current.
    throw;
  }
  return before != report.verdict;
}

void store_as_last_pass(const Plan& plan, const Report& report) {
  // Comparing needs only the snapshot, which is far quicker to read. The report is for people.
  write_atomically(plan.paths.last_snapshot(),
                   to_json(snapshot_of(report.modules, report.toolkit)));
  const Path kept = plan.paths.last_report();
  discard_file(kept);
  std::error_code no_link;
  std::filesystem::create_hard_link(plan.paths.report(), kept, no_link);
  if (no_link) write_atomically(kept, to_json(report));
}

std::optional<Snapshot> read_last_pass(const Plan& plan) {
  const Path file = plan.paths.last_snapshot();
  try {
    if (is_file(file)) return parse_snapshot(MappedFile(file).bytes(), file.string());
  } catch (const Error& error) {
    trace("there is no last passing build to compare with: {}", error.what());
  }
  return std::nullopt;
}

bool is_checked(const Plan& plan) {
  const Path mark = plan.paths.checked_mark();
  return is_file(mark) && read_file(mark) == fingerprint(plan);
}

void mark_checked(const Plan& plan) {
  write_atomically(plan.paths.checked_mark(), fingerprint(plan));
}

void mark_unchecked(const Plan& plan) {
  discard_file(plan.paths.checked_mark());
  discard_file(plan.paths.stamp());
}

void write_object_record(const Path& object, const Record& record) {
  write_atomically(record_path(object), to_json(record));
}

void write_link_record(const StatePaths& state, const std::string& target, const Record& record) {
  write_atomically(state.links(target) / (checksum(record.object) + ".json"), to_json(record));
}

std::vector<Record> read_link_records(const StatePaths& state, const std::string& target) {
  std::vector<Record> records;
  for (const Path& file : list_folder(state.links(target))) {
    try {
      if (file.extension() == ".json")
        records.push_back(parse_record(read_file(file), file.string()));
    } catch (const Error& error) {
      trace("a link's record is passed over: {}", error.what());
    }
  }
  return records;
}

}  // namespace cuda_budget
