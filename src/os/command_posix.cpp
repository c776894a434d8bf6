#include "os/command.hpp"

namespace cuda_budget {

Words shell_words(std::string_view line) {
  Words words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote == 0 && (c == ' ' || c == '\t' || c == '\n' || c == '\r')) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    const bool escapes = c == '\\' && i + 1 < line.size() && quote != '\'' &&
                         (quote == 0 || contains("\"\\$`", line.substr(i + 1, 1)));
    if (escapes) {
      words.back() += line[++i];
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  return words;
}

std::string shell_word(std::string_view word) {
  return "'" + replace_all(word, "'", R"('\'')") + "'";
}

}  // namespace cuda_budget
