// Writes straight to text. A JSON tree of 10,000 kernels costs more than the link that made them,
// and baselines need one line per entry, which nlohmann/json cannot lay out.
#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>

#include "format/json.hpp"
#include "format/record_fields.hpp"
#include "format/report_fields.hpp"
#include "format/snapshot_fields.hpp"

namespace cuda_budget {
namespace {

class JsonWriter {
 public:
  template <class T>
  std::string document(StoredKind kind, const T& value) && {
    open('{', true);
    (*this)("schema_version", Size{schema_version});
    (*this)("kind", kind);
    stored::fields(*this, value);
    close('}');
    return std::move(out_ += '\n');
  }

  template <class T>
  void operator()(std::string_view name, const T& value) {
    separate();
    out_.append(1, '"').append(name).append("\": ");
    write(value);
  }

  template <class T>
  void sparse(std::string_view name, const T& value) {
    if constexpr (requires { value.empty(); }) {
      if (value.empty()) return;
    } else if constexpr (requires { value.has_value(); }) {
      if (!value) return;
    } else if (value == T{}) {
      return;
    }
    (*this)(name, value);
  }

  template <class T>
  void or_empty(std::string_view name, const std::optional<T>& value) {
    (*this)(name, to_text(value));
  }

 private:
  struct Level {
    bool spread;
    bool empty = true;
  };

  void open(char bracket, bool spread) {
    out_ += bracket;
    levels_.push_back({spread && (levels_.empty() || levels_.back().spread)});
  }
  void new_line() { out_.append(1, '\n').append(levels_.size() * 2, ' '); }
  void separate() {
    const bool first = std::exchange(levels_.back().empty, false);
    if (!first) out_ += levels_.back().spread ? "," : ", ";
    if (levels_.back().spread) new_line();
  }
  void close(char bracket) {
    const Level level = levels_.back();
    levels_.pop_back();
    if (level.spread && !level.empty) new_line();
    out_ += bracket;
  }

  void write(bool value) { out_ += value ? "true" : "false"; }
  void write(Size value) { out_ += fmt::format_int(value).c_str(); }
  void write(double value) { fmt::format_to(std::back_inserter(out_), "{}", value); }
  void write(const Path& value) { write(value.string()); }
  void write(const Arch& value) { write(value.name()); }
  void write(const std::string& value) {
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    if (std::ranges::all_of(value, is_plain)) {
      out_.append(1, '"').append(value).append(1, '"');
    } else {
      out_ += json_string(value);
    }
  }
  void write(const Figure& figure) {
    if (figure.unbounded) {
      out_ += "\"unbounded\"";
    } else {
      write(figure.value);
    }
  }

  template <class T>
  void write(const std::optional<T>& value) {
    if (value) {
      write(*value);
    } else {
      out_ += "null";
    }
  }

  template <class T>
  void write(const std::vector<T>& values) {
    open('[', !std::is_same_v<T, std::string> && !std::is_same_v<T, Location> &&
                  !std::is_same_v<T, Arch>);
    for (const T& value : values) {
      separate();
      write(value);
    }
    close(']');
  }

  template <class T>
  void write(const T& value) {
    if constexpr (std::is_enum_v<T>) {
      out_.append(1, '"').append(name_of(value)) += '"';
    } else if constexpr (requires { to_text(value); }) {
      write(to_text(value));
    } else {
      open('{', stored::spread<T>);
      stored::fields(*this, value);
      close('}');
    }
  }

  std::string out_;
  std::vector<Level> levels_;
};

}  // namespace

std::string to_json(const Report& report) {
  return JsonWriter().document(StoredKind::report, report);
}
std::string to_json(const Record& record) {
  return JsonWriter().document(StoredKind::record, record);
}
std::string to_json(const Snapshot& snapshot) {
  return JsonWriter().document(StoredKind::baseline, snapshot);
}
std::string to_json(const Diff& diff) { return JsonWriter().document(StoredKind::diff, diff); }

}  // namespace cuda_budget
