// Reads and writes the reports and records that the gate keeps between builds.
#pragma once

#include <optional>

#include "gate/plan.hpp"
#include "model/report.hpp"
#include "stored/record.hpp"

namespace cuda_budget {

void store_report(const Plan& plan, const Report& report);
/// There is none if it is missing or damaged.
std::optional<Report> read_stored_report(const Plan& plan);

void write_object_record(const Path& object, const Record& record);
void write_link_record(const StatePaths& state, const std::string& target, const Record& record);
/// Leaves out a record that is damaged.
std::vector<Record> read_link_records(const StatePaths& state, const std::string& target);

/// Whether this user has configured or built the folder where it now lies. See project/trust.hpp.
bool is_sealed(const StatePaths& state);
/// Call this only from a step that CMake or the build has started. It never throws.
void seal(const StatePaths& state);

}  // namespace cuda_budget
