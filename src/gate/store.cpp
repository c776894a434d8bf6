#include "gate/store.hpp"

#include "project/records.hpp"
#include "stored/json.hpp"
#include "support/trace.hpp"

namespace cuda_budget {

void store_report(const Plan& plan, const Report& report) {
  const Path file = plan.paths.report();
  try {
    write_atomically(file, to_json(report));
  } catch (const Error&) {
    discard_file(file);  // An older one must not pass for current.
    throw;
  }
}

std::optional<Report> read_stored_report(const Plan& plan) {
  const Path file = plan.paths.report();
  try {
    Report report = parse_report(MappedFile(file).bytes(), file.string());
    report.roots = plan.roots;
    return report;
  } catch (const Error& error) {
    trace("there is no stored report to use: {}", error.what());
    return std::nullopt;
  }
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

bool is_sealed(const StatePaths& state) {
  const std::string seal = seal_of(state.configured());
  return !seal.empty() && is_file(state.seal()) && read_file(state.seal()) == seal;
}

void seal(const StatePaths& state) {
  try {
    if (!is_sealed(state)) write_atomically(state.seal(), seal_of(state.configured()));
  } catch (const Error& error) {
    trace("the build folder is not sealed: {}", error.what());
  }
}

}  // namespace cuda_budget
