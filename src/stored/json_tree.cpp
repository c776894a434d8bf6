#include "stored/json_tree.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <unordered_set>

#include "support/error.hpp"
#include "support/limits.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// Windows PowerShell and Notepad may save UTF-16, which the JSON library reads as 16-bit units.
std::optional<std::u16string> utf16_units(std::string_view text) {
  const bool big_endian = text.starts_with("\xFE\xFF") || text.starts_with('\0');
  if (text.size() < 2 || (!big_endian && !text.starts_with("\xFF\xFE") && text[1] != '\0'))
    return std::nullopt;
  std::u16string units;
  for (std::size_t i = 0; i + 1 < text.size(); i += 2) {
    const unsigned high = static_cast<unsigned char>(text[big_endian ? i : i + 1]);
    const unsigned low = static_cast<unsigned char>(text[big_endian ? i + 1 : i]);
    units += static_cast<char16_t>((high << 8U) | low);
  }
  return units;
}

void refuse_conflict(std::string_view text) {
  const auto marker = text.starts_with("<<<<<<<") ? 0 : text.find("\n<<<<<<<");
  if (marker == std::string_view::npos) return;
  fail("line {} starts an unresolved merge conflict; keep either side",
       std::ranges::count(text.substr(0, marker + 1), '\n') + 1);
}

/// Takes nlohmann/json's events, and keeps nothing but the first error.
class SyntaxCheck : public nlohmann::json_sax<Json> {
 public:
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return true; }
  bool start_array(std::size_t /*size*/) override { return true; }
  bool end_object() override { return true; }
  bool end_array() override { return true; }
  bool key(string_t& /*name*/) override { return true; }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view message = error.what();
    problem_ = message.substr(message.find("] ") + 2, 300);
    return false;
  }

  /// Throws if the text is not sound as far as it is read.
  void read(std::string_view text) {
    const auto parse = [this](const auto& input) {
      Json::sax_parse(input, this, Json::input_format_t::json, /*strict=*/true,
                      /*ignore_comments=*/true);
    };
    if (const auto units = utf16_units(text)) {
      parse(*units);
    } else {
      parse(text);
    }
    if (problem_.empty()) return;
    refuse_conflict(text);
    fail("not valid JSON: {}", problem_);
  }

 private:
  std::string problem_;
};

void refuse_damage(std::string_view text) {
  refuse_conflict(text);
  if (!trim(text).ends_with('}') && !brackets_close(text))
    fail("not valid JSON: it ends before its brackets close, so it was cut short");
  SyntaxCheck().read(text);
}

/// Builds the tree. Unlike the library's own builder, it can stop early, and it limits the depth.
class TreeBuilder : public SyntaxCheck {
 public:
  TreeBuilder(std::string_view text, Json& root, const std::vector<std::string_view>& wanted)
      : text_(text), root_(&root), wanted_(&wanted) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool string(string_t& value) override { return add(value); }
  bool start_object(std::size_t /*size*/) override { return open(Json::object()); }
  bool start_array(std::size_t /*size*/) override { return open(Json::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    const auto is_read = [&](std::string_view member) {
      return root_->contains(std::string(member));
    };
    if (open_.size() == 1 && !wanted_->empty() && std::ranges::all_of(*wanted_, is_read))
      return false;
    member_ = &(*open_.back())[name];
    return true;
  }

 private:
  /// Checking is several times as quick as building, so damage is looked for before a tree is
  /// large.
  static constexpr std::size_t values_built_on_trust = 1'000'000;

  Json& next_value() {
    if (++values_ == values_built_on_trust) refuse_damage(text_);
    if (open_.empty()) return *root_;
    return open_.back()->is_array() ? open_.back()->emplace_back() : *member_;
  }
  bool add(Json value) {
    next_value() = std::move(value);
    return true;
  }
  bool open(Json empty) {
    if (open_.size() == limits::json_depth)
      fail("it nests deeper than the limit of {}", limits::json_depth);
    open_.push_back(&(next_value() = std::move(empty)));
    return true;
  }
  bool close() {
    open_.pop_back();
    return true;
  }

  std::string_view text_;
  Json* root_;
  const std::vector<std::string_view>* wanted_;
  std::vector<Json*> open_;
  Json* member_ = nullptr;
  std::size_t values_ = 0;
};

/// Returns the place of the quote that ends the string which opens at `open`.
std::size_t end_of_string(std::string_view text, std::size_t open) {
  for (auto at = text.find('"', open + 1); at != std::string_view::npos;
       at = text.find('"', at + 1)) {
    const std::size_t backslashes = at - 1 - text.find_last_not_of('\\', at - 1);
    if (backslashes % 2 == 0) return at;
  }
  return text.size();
}

}  // namespace

Json parse_json(std::string_view text) { return parse_json_until(text, {}); }

Json parse_json_until(std::string_view text, const std::vector<std::string_view>& wanted) {
  if (text.size() > limits::json_bytes)
    fail("it is larger than the limit of {} bytes for JSON", commas(limits::json_bytes));
  Json root;
  TreeBuilder(text, root, wanted).read(text);
  return root;
}

bool brackets_close(std::string_view text) {
  std::ptrdiff_t depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') i = end_of_string(text, i);
    if (c == '[' || c == '{') ++depth;
    if (c == ']' || c == '}') --depth;
  }
  return depth == 0;
}

Words strings_under(std::string_view text, const std::vector<std::string_view>& keys) {
  std::unordered_set<std::string_view> literals;
  std::string_view previous;
  std::size_t end = 0;
  for (auto open = text.find('"'); open != std::string_view::npos; open = text.find('"', end)) {
    const bool is_wanted = is_among(previous, keys) && trim(text.substr(end, open - end)) == ":";
    const std::size_t close = end_of_string(text, open);
    previous = text.substr(open + 1, close - open - 1);
    end = close + 1;
    if (is_wanted) literals.insert(text.substr(open, end - open));
  }
  Words strings;
  for (const std::string_view literal : literals) {
    if (!contains(literal, "\\")) {
      strings.emplace_back(literal.substr(1, literal.size() - 2));
    } else if (const Json value = Json::parse(literal, nullptr, false); value.is_string()) {
      strings.push_back(value.get<std::string>());
    }
  }
  std::ranges::sort(strings);
  return strings;
}

}  // namespace cuda_budget
