// Writes straight to text. A JSON tree of 10,000 kernels costs more than the link that made them,
// and baselines need one line per entry, which nlohmann/json cannot lay out.
#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>
#include <array>

#include "stored/json.hpp"
#include "stored/record_fields.hpp"
#include "stored/report_fields.hpp"
#include "stored/snapshot_fields.hpp"
#include "support/parallel.hpp"

namespace cuda_budget {
namespace {

/// Names make up most of a large report, so this has no branch for each character.
bool needs_no_escapes(std::string_view text) {
  // The compiler turns a loop of a fixed length into a few vector instructions.
  constexpr std::size_t block = 16;
  std::array<std::uint8_t, block> found{};
  const auto is_escaped = [](char c) {
    return static_cast<int>(static_cast<std::uint8_t>(c - ' ') > '~' - ' ') |
           static_cast<int>(c == '"') | static_cast<int>(c == '\\');
  };
  for (; text.size() >= block; text.remove_prefix(block)) {
    for (std::size_t i = 0; i < block; ++i)
      found[i] |= static_cast<std::uint8_t>(is_escaped(text[i]));
  }
  return found == decltype(found){} && std::ranges::none_of(text, is_escaped);
}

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

  void pass_on(std::string_view piece) {
    if (!take_) {
      out_ += piece;
      return;
    }
    if (!out_.empty()) take_(std::exchange(out_, {}));
    take_(piece);
  }

  void write(bool value) { out_ += value ? "true" : "false"; }
  void write(Size value) {
    const fmt::format_int digits(value);
    out_.append(digits.data(), digits.size());
  }
  void write(double value) { fmt::format_to(std::back_inserter(out_), "{}", value); }
  void write(const Path& value) { write(value.string()); }
  void write(const Arch& value) { write(value.name()); }
  void write(const std::string& value) {
    if (needs_no_escapes(value)) {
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
    write_list(values);
  }

  template <class T>
  void write_list(const std::vector<T>& values) {
    open('[', !std::is_same_v<T, std::string> && !std::is_same_v<T, Location> &&
                  !std::is_same_v<T, Arch>);
    for (const T& value : values) {
      separate();
      write(value);
    }
    close(']');
  }

  /// A large library has over a thousand modules, which are written on all cores.
  void write(const std::vector<Module>& modules) {
    constexpr std::size_t worth_threads = 64;
    if (modules.size() < worth_threads) {
      write_list(modules);
      return;
    }
    open('[', true);
    // Buffers are reused, since fresh memory costs as much as the writing does.
    std::vector<JsonWriter> parts(worth_threads);
    for (std::size_t first = 0; first < modules.size(); first += parts.size()) {
      const std::size_t count = std::min(parts.size(), modules.size() - first);
      for_each_index(count, [&](std::size_t i) {
        parts[i].out_.clear();
        parts[i].levels_ = levels_;
        parts[i].levels_.back().empty = first + i == 0;
        parts[i].separate();
        parts[i].write(modules[first + i]);
      });
      for (std::size_t i = 0; i < count; ++i) pass_on(parts[i].out_);
    }
    levels_.back().empty = false;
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
std::string to_json(const Snapshot& snapshot) {
  return JsonWriter().document(StoredKind::baseline, snapshot);
}
std::string to_json(const Diff& diff) { return JsonWriter().document(StoredKind::diff, diff); }

}  // namespace cuda_budget
