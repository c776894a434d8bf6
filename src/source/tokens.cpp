#include "source/tokens.hpp"

#include <algorithm>
#include <set>

#include "os/command.hpp"
#include "os/files.hpp"
#include "support/lists.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

/// Clang writes the bytes of letters outside ASCII as three octal digits.
std::string unescaped(std::string path) {
  for (std::size_t i = 0; i + 3 < path.size(); ++i) {
    const std::string digits = path.substr(i + 1, 3);
    if (path[i] == '\\' && digits.find_first_not_of("01234567") == std::string::npos)
      path.replace(i, 4, 1, static_cast<char>(std::stoi(digits, nullptr, 8)));
  }
  return path;
}

/// `# 12 "file" 1 3`: the next line is line 12 of the file, which is being entered, and which is a
/// system header.
struct LineMarker {
  std::uint64_t line = 0;
  std::string path;
  bool enters = false;
  bool is_system = false;
};

/// Reads a directive from after its `#`.
std::optional<LineMarker> read_line_marker(std::string_view directive) {
  const Words words = shell_words(directive);
  const auto line = words.size() >= 2 ? parse_number(words[0]) : std::nullopt;
  if (!line) return std::nullopt;
  const Words flags(words.begin() + 2, words.end());
  return LineMarker{*line, unescaped(words[1]), is_among("1", flags), is_among("3", flags)};
}

/// The compiler includes this header first of all, which tells where the toolkit's headers are.
void find_toolkit(const std::string& path, std::string& toolkit) {
  if (toolkit.empty() && path.ends_with("/cuda_runtime.h")) toolkit = Path(path).parent_path() / "";
}

class SourceTokeniser {
 public:
  explicit SourceTokeniser(std::string_view text) : text_(text) { result_.files.emplace_back(); }

  TokenisedSource run() && {
    if (text_.starts_with("\xEF\xBB\xBF")) at_ = 3;
    for (bool line_start = true; at_ < text_.size();) {
      const char c = text_[at_];
      if (const std::size_t end = gap_end(at_); end > at_) {
        move_to(end);
      } else if (static_cast<unsigned char>(c) <= ' ') {
        line_start |= c == '\n';
        move_to(at_ + 1);
      } else if (c == '#' && line_start) {
        read_directive();
      } else {
        add_token(token_end());
        line_start = false;
      }
    }
    return std::move(result_);
  }

 private:
  void move_to(std::size_t end) {
    line_ += static_cast<std::uint32_t>(std::ranges::count(text_.substr(at_, end - at_), '\n'));
    at_ = end;
  }

  /// Returns the end of the comment or the continuation of a line at `i`, or `i` if there is none.
  [[nodiscard]] std::size_t gap_end(std::size_t i) const {
    const std::string_view rest = text_.substr(i);
    if (rest.starts_with("//")) return std::min(text_.find('\n', i), text_.size());
    if (rest.starts_with("/*")) return std::min(text_.find("*/", i + 2), text_.size() - 2) + 2;
    return rest.starts_with("\\\n") || rest.starts_with("\\\r\n") ? text_.find('\n', i) + 1 : i;
  }

  void read_directive() {
    std::size_t end = at_;
    while (end < text_.size() && text_[end] != '\n')
      end = text_[end] == '"' ? quoted_end(end) : std::max(gap_end(end), end + 1);
    const std::string_view directive = trim(text_.substr(at_ + 1, end - at_ - 1));
    move_to(end);
    if (directive.starts_with("define")) {
      result_.macros.push_back(trim(directive.substr(std::string_view("define").size())));
    } else if (const auto marker = read_line_marker(directive)) {
      follow(*marker);
    }
  }

  void follow(const LineMarker& marker) {
    const std::string path = resolve(marker.path, {});
    const SourceFile current = result_.files.back();
    find_toolkit(path, toolkit_);
    if (path != current.path) {
      SourceFile file{path, !toolkit_.empty() && path.starts_with(toolkit_), {}, {}};
      if (file.in_toolkit) {
        if (marker.enters && !current.in_toolkit && !in_system_header_ &&
            !current.path.starts_with('<')) {
          entry_ = {path, true, Location{current.path, line_}, Path(path).filename()};
        }
        file.included_at = entry_.included_at;
        file.included_header = entry_.included_header;
      }
      result_.files.push_back(std::move(file));
    }
    in_system_header_ = marker.is_system;
    line_ = static_cast<std::uint32_t>(marker.line - 1);
  }

  [[nodiscard]] std::size_t quoted_end(std::size_t open) const {
    std::size_t i = open + 1;
    while (i < text_.size() && text_[i] != text_[open] && text_[i] != '\n') {
      i += text_[i] == '\\' ? 2U : 1U;
    }
    return i < text_.size() && text_[i] != '\n' ? i + 1 : std::min(i, text_.size());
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
        formatted("){}\"", between(text_.substr(i, 20), "\"", "(").value_or(""));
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
    move_to(end);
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

std::vector<IncludedFile> included_files(std::string_view preprocessed) {
  std::vector<IncludedFile> files;
  std::set<std::string> seen;
  std::string toolkit;
  for (const std::string_view line : split(preprocessed, '\n')) {
    const auto marker = line.starts_with("# ") ? read_line_marker(line.substr(1)) : std::nullopt;
    if (!marker || !(marker->enters || files.empty()) || marker->path.starts_with('<') ||
        !seen.insert(marker->path).second)
      continue;
    find_toolkit(marker->path, toolkit);
    files.push_back({marker->path,
                     marker->is_system || (!toolkit.empty() && marker->path.starts_with(toolkit))});
  }
  return files;
}

}  // namespace cuda_budget
