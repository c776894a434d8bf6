#include "names/brackets.hpp"

#include "support/text.hpp"

namespace cuda_budget {

std::string top_level_of(std::string_view text) {
  std::string top(text);
  int round = 0;
  int angle = 0;
  for (char& c : top) {
    const bool was_inside = round != 0 || angle != 0;
    if (c == '(' || c == '[' || c == '{') ++round;
    if (c == ')' || c == ']' || c == '}') --round;
    // Within other brackets, these two may be operators.
    if (round == 0 && c == '<') ++angle;
    if (round == 0 && c == '>') --angle;
    if (was_inside && (round != 0 || angle != 0)) c = '_';
  }
  return top;
}

std::vector<std::string_view> split_top_level(std::string_view text, std::string_view separator) {
  const std::string top = top_level_of(text);
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + separator.size()) {
    end = top.find(separator, start);
    pieces.push_back(trim(text.substr(start, end - start)));
  }
  return pieces;
}

std::string_view take_last_brackets(std::string_view& text, std::string_view pair) {
  if (!text.ends_with(pair.back())) return {};
  int depth = 0;
  for (std::size_t i = text.size(); i-- > 0;) {
    if (text[i] == pair.back()) ++depth;
    if (text[i] == pair.front() && --depth == 0) {
      const std::string_view brackets = text.substr(i);
      text.remove_suffix(brackets.size());
      return brackets;
    }
  }
  return {};
}

}  // namespace cuda_budget
