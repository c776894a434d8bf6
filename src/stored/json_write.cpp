// Writes straight to text. A JSON tree of 10,000 kernels costs more than the link that made them,
// and baselines need one line per entry, which nlohmann/json cannot lay out.
#include <algorithm>
#include <utility>

#include "stored/json.hpp"
#include "stored/record_fields.hpp"
#include "stored/report_fields.hpp"
#include "support/parallel.hpp"

namespace cuda_budget {
namespace {

class JsonWriter {
 public:
  JsonWriter() = default;
  /// `take` gets the start of a large document in pieces, and document() returns only the rest.
  explicit JsonWriter(TextSink take) : take_(std::move(take)) {}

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
    out_ += '"';
    out_.append(name).append(std::string_view("\": "));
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

  template <class T, class Derive>
  void derived(std::string_view name, const T& owner, Derive derive) {
    (*this)(name, derive(owner));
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
    if (!first) out_ += ',';
    if (levels_.back().spread) {
      new_line();
    } else if (!first) {
      out_ += ' ';
    }
  }
  void close(char bracket) {
    const Level level = levels_.back();
    levels_.pop_back();
    if (level.spread && !level.empty) new_line();
    out_ += bracket;
  }

  void write(bool value) { out_ += value ? "true" : "false"; }
  void write(Size value) {
    const fmt::format_int digits(value);
    out_.append(digits.data(), digits.size());
  }
  void write(double value) { out_ += formatted("{}", value); }
  void write(const Path& value) { write(value.string()); }
  void write(const Arch& value) { write(value.name()); }
  void write(const std::string& value) {
    // Names make up most of a large report, and the library takes far longer to find them plain.
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    if (std::ranges::all_of(value, is_plain)) {
      out_ += '"';
      out_.append(value) += '"';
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

  void write(const Extents& extents) {
    open('[', false);
    for (const std::optional<Size>& extent : extents) {
      separate();
      write(extent);
    }
    close(']');
  }

  /// A large library has over a thousand modules. Writing them on one core adds a tenth to its
  /// time.
  void write(const std::vector<Module>& modules) {
    constexpr std::size_t batch = 64;
    open('[', true);
    for (std::size_t first = 0; first < modules.size(); first += batch) {
      std::vector<JsonWriter> parts(std::min(batch, modules.size() - first));
      for_each_index(parts.size(), [&](std::size_t i) {
        parts[i].levels_ = levels_;
        parts[i].write(modules[first + i]);
      });
      for (const JsonWriter& part : parts) {
        separate();
        out_ += part.out_;
        if (take_) take_(std::exchange(out_, {}));
      }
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

  TextSink take_;
  std::string out_;
  std::vector<Level> levels_;
};

}  // namespace

std::string to_json(const Report& report) {
  return JsonWriter().document(StoredKind::report, report);
}
void write_json(const Report& report, const TextSink& take) {
  take(JsonWriter(take).document(StoredKind::report, report));
}
std::string to_json(const Record& record) {
  return JsonWriter().document(StoredKind::record, record);
}
std::string to_json(const Diff& diff) { return JsonWriter().document(StoredKind::diff, diff); }

}  // namespace cuda_budget
