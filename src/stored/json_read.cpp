#include <algorithm>
#include <cmath>

#include "stored/baseline_entries.hpp"
#include "stored/baseline_file.hpp"
#include "stored/json.hpp"
#include "stored/json_tree.hpp"
#include "stored/record_fields.hpp"
#include "stored/report_fields.hpp"
#include "stored/snapshot_fields.hpp"
#include "support/error.hpp"

namespace cuda_budget {
namespace {

class JsonReader {
 public:
  explicit JsonReader(const Json& object) : object_(&object) {
    if (!object.is_object()) fail("expected an object, not {}", object.type_name());
  }

  template <class T>
  void operator()(std::string_view name, T& value) {
    if (!object_->contains(std::string(name))) fail("\"{}\" is missing", name);
    sparse(name, value);
  }

  template <class T>
  void sparse(std::string_view name, T& value) {
    const auto found = object_->find(std::string(name));
    if (found == object_->end()) return;
    try {
      read(*found, value);
    } catch (const Error& error) {
      fail("{}: {}", name, error.what());
    }
  }

  template <class T>
  void or_empty(std::string_view name, std::optional<T>& value) {
    std::string text;
    (*this)(name, text);
    if constexpr (std::is_same_v<T, Version>) {
      value = Version::parse(text);
    } else {
      value = parse_module_key(text);
    }
  }

  template <class T, class Derive>
  void derived(std::string_view /*name*/, const T& /*owner*/, Derive /*derive*/) {}

 private:
  static std::string text_of(const Json& json) {
    expect(json.is_string(), "a string", json);
    return json.get<std::string>();
  }

  static void expect(bool holds, std::string_view wanted, const Json& json) {
    if (!holds) {
      fail("expected {}, not {}", wanted, json.is_structured() ? json.type_name() : json.dump());
    }
  }

  static void read(const Json& json, bool& value) {
    expect(json.is_boolean(), "true or false", json);
    value = json.get<bool>();
  }
  static void read(const Json& json, double& value) {
    constexpr double largest = 0x1p53;
    expect(json.is_number() && json.get<double>() >= 0 && json.get<double>() <= largest,
           "a number of 0 or more", json);
    value = json.get<double>();
  }
  static void read(const Json& json, Size& value) {
    double number = 0;
    read(json, number);
    expect(number == std::floor(number), "a whole number", json);
    value = static_cast<Size>(number);
  }
  static void read(const Json& json, std::string& value) { value = text_of(json); }
  static void read(const Json& json, Location& value) { value = parse_location(text_of(json)); }
  static void read(const Json& json, ObjectName& value) {
    value = parse_object_name(text_of(json));
  }
  static void read(const Json& json, ModulePart& value) {
    value = parse_module_part(text_of(json));
  }
  static void read(const Json& json, Reference& value) { value = parse_reference(text_of(json)); }
  static void read(const Json& json, ModuleKey& value) {
    const auto key = parse_module_key(text_of(json));
    expect(key.has_value(), "a module such as \"app:sm_90\"", json);
    value = key.value_or(ModuleKey{});
  }
  static void read(const Json& json, Path& value) {
    expect(json.is_string(), "a path", json);
    value = json.get<std::string>();
  }
  static void read(const Json& json, Arch& value) {
    const auto arch = json.is_string() ? Arch::parse(json.get<std::string>()) : std::nullopt;
    expect(arch.has_value(), "an architecture such as \"sm_90\"", json);
    value = arch.value_or(Arch{});
  }
  static void read(const Json& json, CodeFor& value) {
    const auto code = parse_code_for(text_of(json));
    expect(code.has_value(), "a kind of code such as \"compute_90\"", json);
    value = code.value_or(CodeFor{});
  }
  static void read(const Json& json, Figure& figure) {
    figure.unbounded = json.is_string() && json.get<std::string>() == "unbounded";
    if (!figure.unbounded) read(json, figure.value);
  }

  template <class T>
  static void read(const Json& json, std::optional<T>& value) {
    if (!json.is_null()) read(json, value.emplace());
  }

  template <class T>
  static void read(const Json& json, std::vector<T>& values) {
    expect(json.is_array(), "a list", json);
    values.reserve(json.size());
    try {
      for (const Json& element : json) read(element, values.emplace_back());
    } catch (const Error& error) {
      fail("entry {}: {}", values.size(), error.what());
    }
  }

  template <class T>
  static void read(const Json& json, T& value) {
    if constexpr (std::is_enum_v<T>) {
      const auto found = enum_named<T>(json.is_string() ? json.get<std::string>() : "");
      expect(found.has_value(), "a known name", json);
      value = found.value_or(T{});
    } else {
      JsonReader reader(json);
      stored::fields(reader, value);
    }
  }

  const Json* object_;
};

/// Refuses a file of a version that this release cannot read, and returns the file's `kind`.
std::string checked_kind(const Json& json) {
  Size version = 0;
  JsonReader reader(json);
  reader("schema_version", version);
  std::string kind;
  reader.sparse("kind", kind);
  const unsigned newest =
      enum_named<StoredKind>(kind).value_or(StoredKind::baseline) == StoredKind::baseline
          ? baseline_version
          : schema_version;
  if (version > newest) {
    throw Error(fmt::format("it has schema_version {}, and this release of CudaBudget reads up to "
                            "{}; upgrade CudaBudget",
                            version, newest),
                ErrorKind::newer_format);
  }
  if (version == 0) fail("there is no schema_version 0");
  return kind;
}

JsonReader reader_of(StoredKind kind, const Json& json) {
  if (const std::string found = checked_kind(json); found != name_of(kind)) {
    fail("expected a CudaBudget {}, not {}", name_of(kind),
         found.empty() ? "other JSON" : "a " + found);
  }
  return JsonReader(json);
}

template <class T>
T read_as(StoredKind kind, const Json& json) {
  T value;
  JsonReader reader = reader_of(kind, json);
  stored::fields(reader, value);
  return value;
}

/// Reads only the wanted members of a file that is whole. Any other gets the parser's error.
Json parse_front(std::string_view text, const std::vector<std::string_view>& wanted) {
  return brackets_close(text) ? parse_json_until(text, wanted) : parse_json(text);
}

template <class Work>
auto naming_file(std::string_view name, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw error.within(name);
  }
}

}  // namespace

Report parse_report(std::string_view text, std::string_view name) {
  return naming_file(name, [&] { return read_as<Report>(StoredKind::report, parse_json(text)); });
}

Snapshot parse_snapshot(std::string_view text, std::string_view name) {
  return naming_file(name, [&] {
    const Json json = parse_json(text);
    Size version = 0;
    reader_of(StoredKind::baseline, json)("schema_version", version);
    if (version > 1) return read_baseline_entries(json);
    auto snapshot = read_as<Snapshot>(StoredKind::baseline, json);
    fold_toolkit_noise(snapshot);
    return snapshot;
  });
}

Record parse_record(std::string_view text, std::string_view name) {
  return naming_file(name, [&] { return read_as<Record>(StoredKind::record, parse_json(text)); });
}

Record parse_record_header(std::string_view text, std::string_view name) {
  return naming_file(name, [&] {
    Json json = parse_front(
        text, {"schema_version", "kind", "source", "object", "hash", "toolkit", "command", "log"});
    if (json.is_object()) json["modules"] = Json::array();
    return read_as<Record>(StoredKind::record, json);
  });
}

std::optional<StoredKind> stored_kind(std::string_view text, std::string_view name) {
  return naming_file(name, [&] {
    return enum_named<StoredKind>(checked_kind(parse_json_until(text, {"schema_version", "kind"})));
  });
}

Verdict parse_verdict(std::string_view text, std::string_view name) {
  return naming_file(name, [&] {
    const Json json = parse_front(text, {"schema_version", "kind", "verdict"});
    Verdict verdict{};
    reader_of(StoredKind::report, json)("verdict", verdict);
    return verdict;
  });
}

bool looks_like_json(std::string_view text) {
  if (text.starts_with(std::string_view("\0{", 2))) return true;  // UTF-16 with no byte-order mark
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return trim(text.substr(0, 4096)).starts_with('{') || text.starts_with("\xFF\xFE") ||
         text.starts_with("\xFE\xFF") || text.starts_with("<<<<<<<");
}

std::string json_string(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace cuda_budget
