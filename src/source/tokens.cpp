#include "source/tokens.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "os/command.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

class SourceTokeniser {
 public:
  explicit SourceTokeniser(std::string_view text) : text_(text) { result_.files.emplace_back(); }

  TokenisedSource run() && {
    for (bool line_start = true; at_ < text_.size();) {
      const char c = text_[at_];
      if (c == '#' && line_start) {
        const std::size_t end = std::min(text_.find('\n', at_), text_.size());
        read_marker(text_.substr(at_ + 1, end - at_ - 1));
        at_ = end;
      } else if (static_cast<unsigned char>(c) <= ' ') {
        if (c == '\n') ++line_;
        ++at_;
      } else {
        add_token(token_end());
      }
      line_start = c == '\n' || (line_start && c == ' ');
    }
    return std::move(result_);
  }

 private:
  /// `# 12 "file" 1`: the next line is line 12 of the file, and 1 says that it is being entered.
  void read_marker(std::string_view marker) {
    const Words words = shell_words(marker);
    const auto number = words.size() >= 2 ? parse_number(words[0]) : std::nullopt;
    if (!number) return;
    const std::string path = Path(words[1]).lexically_normal();
    const SourceFile current = result_.files.back();
    // nvcc includes this header first of all, which tells where the toolkit's headers are.
    if (toolkit_.empty() && path.ends_with("/cuda_runtime.h")) {
      toolkit_ = Path(path).parent_path() / "";
    }
    const bool entering = words.size() > 2 && words[2] == "1";
    if (path != current.path) {
      SourceFile file{path, !toolkit_.empty() && path.starts_with(toolkit_), {}, {}};
      if (file.in_toolkit) {
        if (entering && !current.in_toolkit && !in_system_header_ &&
            !current.path.starts_with('<')) {
          entry_ = {path, true, Location{current.path, line_}, Path(path).filename()};
        }
        file.included_at = entry_.included_at;
        file.included_header = entry_.included_header;
      }
      result_.files.push_back(std::move(file));
    }
    in_system_header_ = std::find(words.begin() + 2, words.end(), "3") != words.end();
    line_ = static_cast<std::uint32_t>(*number - 1);
  }

  [[nodiscard]] std::size_t quoted_end(std::size_t open) const {
    std::size_t i = open + 1;
    while (i < text_.size() && text_[i] != text_[open] && text_[i] != '\n') {
      i += text_[i] == '\\' ? 2U : 1U;
    }
    return std::min(i + 1, text_.size());
  }

  [[nodiscard]] std::size_t token_end() const {
    if (text_[at_] == '"' || text_[at_] == '\'') return quoted_end(at_);
    if (!is_name_char(text_[at_])) return at_ + (text_.substr(at_, 2) == "::" ? 2 : 1);
    const bool number = is_digit(text_[at_]);
    std::size_t i = at_;
    while (i < text_.size() &&
           (is_name_char(text_[i]) || (number && contains(".'", text_.substr(i, 1))))) {
      ++i;
    }
    if (i == text_.size() || text_[i] != '"' || text_[i - 1] != 'R') return i;
    // A raw string.
    const std::string closer =
        fmt::format("){}\"", between(text_.substr(i, 20), "\"", "(").value_or(""));
    const auto close = text_.find(closer, i);
    return close == std::string_view::npos ? text_.size() : close + closer.size();
  }

  void add_token(std::size_t end) {
    const std::string_view text = text_.substr(at_, end - at_);
    auto& tokens = result_.tokens;
    if (text == "(" || text == "[" || text == "{") open_.push_back(tokens.size());
    if ((text == ")" || text == "]" || text == "}") && !open_.empty()) {
      tokens[open_.back()].partner = tokens.size();
      open_.pop_back();
    }
    tokens.push_back(
        {text, static_cast<std::uint32_t>(result_.files.size() - 1), line_, tokens.size()});
    line_ += static_cast<std::uint32_t>(std::ranges::count(text, '\n'));
    at_ = end;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::uint32_t line_ = 1;
  std::string toolkit_;
  bool in_system_header_ = false;
  SourceFile entry_;
  std::vector<std::size_t> open_;
  TokenisedSource result_;
};

}  // namespace

TokenisedSource tokenise(std::string_view text) { return SourceTokeniser(text).run(); }

}  // namespace cuda_budget
