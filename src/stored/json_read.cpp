#include "stored/baseline_entries.hpp"
#include "stored/baseline_file.hpp"
#include "stored/json.hpp"
#include "stored/json_tree.hpp"
#include "stored/record_fields.hpp"
#include "stored/report_fields.hpp"
#include "support/error.hpp"

namespace cuda_budget {
namespace {

/// Serves the lists of stored/fields.hpp.
class JsonReader {
 public:
  explicit JsonReader(const Json& object) : object_(&object) {}

  template <class T>
  void operator()(std::string_view name, T& value) {
    read(member_of(*object_, name), value);
  }

  template <class T>
  void sparse(std::string_view name, T& value) {
    if (const Json* found = find_member(*object_, name)) read(*found, value);
  }

  void or_empty(std::string_view name, Toolkit& value) {
    value = Version::parse(text_in(member_of(*object_, name)));
  }
  void or_empty(std::string_view name, std::optional<ModuleKey>& value) {
    value = parse_module_key(text_in(member_of(*object_, name)));
  }

  template <class T, class Derive>
  void derived(std::string_view /*name*/, const T& /*owner*/, Derive /*derive*/) {}

 private:
  template <class T>
  static T understood(std::optional<T> value, const Json& json, std::string_view wanted) {
    if (!value) refuse_as_not(json, wanted);
    return std::move(*value);
  }

  static void read(const Json& json, bool& value) {
    if (!json.is_boolean()) refuse_as_not(json, "true or false");
    value = json.get<bool>();
  }
  static void read(const Json& json, double& value) { value = number_in(json); }
  static void read(const Json& json, Size& value) { value = whole_number_in(json); }
  static void read(const Json& json, Figure& value) { value = figure_in(json); }
  static void read(const Json& json, Arch& value) { value = arch_in(json); }
  static void read(const Json& json, std::string& value) { value = text_in(json); }
  static void read(const Json& json, Path& value) { value = text_in(json); }
  static void read(const Json& json, Location& value) { value = parse_location(text_in(json)); }
  static void read(const Json& json, Reference& value) { value = parse_reference(text_in(json)); }
  static void read(const Json& json, ObjectName& value) {
    value = parse_object_name(text_in(json));
  }
  static void read(const Json& json, ModulePart& value) {
    value = parse_module_part(text_in(json));
  }
  static void read(const Json& json, ModuleKey& value) {
    value = understood(parse_module_key(text_in(json)), json, "a module such as \"app:sm_90\"");
  }
  static void read(const Json& json, CodeFor& value) {
    value = understood(parse_code_for(text_in(json)), json, "a kind of code such as \"lto_90\"");
  }

  static void read(const Json& json, Extents& extents) {
    if (list_in(json).size() != extents.size()) refuse_as_not(json, "a list of x, y and z");
    for (std::size_t i = 0; i < extents.size(); ++i) read(json[i], extents.at(i));
  }

  template <class T>
  static void read(const Json& json, std::optional<T>& value) {
    if (!json.is_null()) read(json, value.emplace());
  }

  template <class T>
  static void read(const Json& json, std::vector<T>& values) {
    for (const Json& element : list_in(json)) read(element, values.emplace_back());
  }

  template <class T>
  static void read(const Json& json, T& value) {
    if constexpr (std::is_enum_v<T>) {
      value = understood(enum_named<T>(text_in(json)), json, "a known name");
    } else {
      JsonReader reader(json);
      stored::fields(reader, value);
    }
  }

  const Json* object_;
};

/// Refuses a file of a version that this release cannot read, and returns the file's `kind`.
std::string checked_kind(const Json& json) {
  const Size version = whole_number_in(member_of(json, "schema_version"));
  std::string kind;
  JsonReader(json).sparse("kind", kind);
  const unsigned newest =
      enum_named<StoredKind>(kind).value_or(StoredKind::baseline) == StoredKind::baseline
          ? baseline_version
          : schema_version;
  if (version > newest) {
    throw Error(formatted("it has schema_version {}, and this release of CudaBudget reads up to "
                          "{}; upgrade CudaBudget",
                          version, newest),
                ErrorKind::newer_format);
  }
  if (version == 0) fail("there is no schema_version 0");
  return kind;
}

void expect_kind(StoredKind kind, const Json& json) {
  if (const std::string found = checked_kind(json); found != name_of(kind)) {
    fail("expected a CudaBudget {}, not {}", name_of(kind),
         found.empty() ? "other JSON" : "a " + found);
  }
}

template <class T>
T read_as(StoredKind kind, std::string_view text, std::string_view name) {
  T value;
  read_json(text, name, [&](const Json& json) {
    expect_kind(kind, json);
    JsonReader reader(json);
    stored::fields(reader, value);
  });
  return value;
}

/// Modules are most of a report or record, and to_json() puts them after all that a build needs
/// to read back. Returns the text without them, or nothing if it is not whole and in that layout.
std::optional<std::string> without_modules(std::string_view text) {
  const auto modules = text.find("\n  \"modules\": ");
  const bool is_as_written = text.starts_with("{\n  \"schema_version\": 1,\n  \"kind\": ") &&
                             modules != std::string_view::npos && text.ends_with("\n}\n");
  if (!is_as_written) return std::nullopt;
  return std::string(text.substr(0, modules)) + "\"modules\": []}";
}

}  // namespace

Report parse_report(std::string_view text, std::string_view name) {
  return read_as<Report>(StoredKind::report, text, name);
}

Snapshot parse_snapshot(std::string_view text, std::string_view name) {
  Snapshot snapshot;
  read_json(text, name, [&](const Json& json) {
    expect_kind(StoredKind::baseline, json);
    snapshot = read_baseline(json);
  });
  return snapshot;
}

Record parse_record(std::string_view text, std::string_view name) {
  return read_as<Record>(StoredKind::record, text, name);
}

Record parse_record_header(std::string_view text, std::string_view name) {
  const auto header = without_modules(text);
  Record record = parse_record(header ? *header : text, name);
  record.modules.clear();
  return record;
}

std::optional<StoredKind> stored_kind(std::string_view text, std::string_view name) {
  const auto header = without_modules(text);
  std::string kind;
  read_json(header ? *header : text, name, [&](const Json& json) { kind = checked_kind(json); });
  return enum_named<StoredKind>(kind);
}

Verdict parse_verdict(std::string_view text, std::string_view name) {
  const auto header = without_modules(text);
  Verdict verdict{};
  read_json(header ? *header : text, name, [&](const Json& json) {
    expect_kind(StoredKind::report, json);
    JsonReader{json}("verdict", verdict);
  });
  return verdict;
}

bool looks_like_json(std::string_view text) {
  // A file in another encoding must reach the reader too, which says what is wrong with it.
  constexpr std::string_view blanks_and_byte_order(" \t\r\n\0\xEF\xBB\xBF\xFE\xFF", 10);
  const auto first = text.substr(0, 4096).find_first_not_of(blanks_and_byte_order);
  return first != std::string_view::npos &&
         (text[first] == '{' || text.substr(first).starts_with("<<<<<<<"));
}

std::string json_string(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace cuda_budget
