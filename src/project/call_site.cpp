#include "project/call_site.hpp"

#include <algorithm>

namespace cuda_budget {
namespace {

struct ListfileCommand {
  std::string name;
  std::size_t line = 0;
  Words arguments;
};

class ListfileReader {
 public:
  explicit ListfileReader(std::string_view text) : text_(text) {}

  std::vector<ListfileCommand> read() && {
    while (at_ < text_.size()) {
      const char c = text_[at_];
      if (c == '#') {
        ++at_;
        if (!take_bracketed()) take_until("\n");
      } else if (c == '(' || c == ')') {
        depth_ += c == '(' ? 1 : -1;
        ++at_;
      } else if (static_cast<unsigned char>(c) <= ' ') {
        take(1);
      } else {
        add_word();
      }
    }
    return std::move(commands_);
  }

 private:
  std::string_view take(std::size_t count) {
    const std::string_view taken = text_.substr(at_, count);
    line_ += static_cast<std::size_t>(std::ranges::count(taken, '\n'));
    at_ += taken.size();
    return taken;
  }

  std::string_view take_until(std::string_view end) {
    const std::string_view taken = take(std::min(text_.find(end, at_), text_.size()) - at_);
    take(end.size());
    return taken;
  }

  /// `[==[ ... ]==]`
  std::optional<std::string_view> take_bracketed() {
    if (text_.substr(at_, 1) != "[") return std::nullopt;
    const auto second = text_.find_first_not_of('=', at_ + 1);
    if (second == std::string_view::npos || text_[second] != '[') return std::nullopt;
    return take_until(replace_all(take(second + 1 - at_), "[", "]"));
  }

  std::string_view take_word() {
    if (const auto bracketed = take_bracketed()) return *bracketed;
    const bool quoted = text_[at_] == '"';
    const std::string_view ends = quoted ? "\"" : " \t\r\n()#";
    take(quoted ? 1 : 0);
    std::size_t end = at_;
    while (end < text_.size() && ends.find(text_[end]) == std::string_view::npos) {
      end += text_[end] == '\\' ? 2U : 1U;
    }
    const std::string_view word = take(end - at_);
    take(quoted ? 1 : 0);
    return word;
  }

  void add_word() {
    const std::size_t line = line_;
    std::string_view word = take_word();
    if (depth_ <= 0) {
      if (word.starts_with("\xEF\xBB\xBF")) word.remove_prefix(3);
      commands_.push_back({lower(word), line, {}});
    } else if (!commands_.empty()) {
      for (const auto piece : split(word, ';')) commands_.back().arguments.emplace_back(piece);
    }
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::size_t line_ = 1;
  int depth_ = 0;
  std::vector<ListfileCommand> commands_;
};

/// The arguments as a glob, in which a variable stands for anything.
std::string as_glob(const Words& arguments) {
  std::string glob;
  for (const std::string& argument : arguments) {
    const bool variable =
        contains(argument, "${") || contains(argument, "$ENV{") || contains(argument, "$CACHE{");
    glob += variable ? "*" : ";" + argument;
  }
  return glob;
}

}  // namespace

std::optional<std::size_t> line_of_call(std::string_view listfile, const Words& arguments) {
  if (arguments.empty()) return std::nullopt;
  const std::string actual = ";" + join(arguments, ";");
  std::optional<std::size_t> best;
  std::size_t best_score = 0;
  for (const ListfileCommand& command : ListfileReader(listfile).read()) {
    std::size_t score = 0;
    if (command.name == "cuda_budget") {
      const std::string glob = as_glob(command.arguments);
      if (glob_matches(glob, actual)) {
        score = 2 + glob.size() - static_cast<std::size_t>(std::ranges::count(glob, '*'));
      }
    } else if (!command.arguments.empty() && command.arguments.front() == arguments.front() &&
               !best) {
      score = 1;
    }
    // Of two equal calls the later one wins, as its rule does.
    if (score == 0 || score < best_score) continue;
    best = command.line;
    best_score = score;
  }
  return best;
}

}  // namespace cuda_budget
