// The stored forms of reports, records, baselines and diffs. schemas/ holds their JSON Schemas.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "model/report.hpp"
#include "stored/enum_names.hpp"
#include "stored/record.hpp"
#include "stored/spelling.hpp"

namespace cuda_budget {

constexpr unsigned schema_version = 1;

/// These give each symbol, kernel and the like one line. Bytes that are not UTF-8 become U+FFFD.
std::string to_json(const Report& report);
std::string to_json(const Record& record);
std::string to_json(const Diff& diff);

using TextSink = std::function<void(std::string_view)>;
/// Hands over the text of to_json() in pieces, so that a large report is never held whole.
void write_json(const Report& report, const TextSink& take);

/// These throw an Error that starts with `name`. Its kind tells a file that a later release wrote.
Report parse_report(std::string_view text, std::string_view name);
Snapshot parse_snapshot(std::string_view text, std::string_view name);
Record parse_record(std::string_view text, std::string_view name);
/// Reads a record without its modules, which are most of the file and can be had from the object.
Record parse_record_header(std::string_view text, std::string_view name);

/// Returns which of our files this is, or nothing for other JSON.
std::optional<StoredKind> stored_kind(std::string_view text, std::string_view name);
/// Returns a report's verdict without reading its modules. It throws if the text is not a report,
/// or was cut short.
Verdict parse_verdict(std::string_view text, std::string_view name);
/// Whether the text starts like JSON, or like a JSON file that an editor or a merge has damaged.
bool looks_like_json(std::string_view text);

/// Returns a JSON string literal.
std::string json_string(std::string_view text);

}  // namespace cuda_budget
