#include "render/quote_text.hpp"

#include <algorithm>

namespace cuda_budget {

std::string quote_text(const Location& at, const Quote& quote, const TextStyle& style) {
  const std::string line = replace_all(quote.text, "\t", " ");
  const std::string number = formatted("{:5}", at.line.value_or(0));
  const std::size_t room = style.width - std::min(style.width / 2, number.size() + 9);
  const std::size_t name = std::min<std::size_t>(quote.column - 1, line.size());
  std::size_t first = std::min(line.find_first_not_of(' '), name);
  const bool is_far = name + quote.length > first + room;
  if (is_far) first = name - std::min(name - first, room / 3);
  while (first < name && continues_letter(line[first])) ++first;
  const std::string dots = is_far ? "..." : "";
  std::string text =
      formatted("{} | {}{}\n", number, dots, printable(start_of(line.substr(first), room)));
  if (quote.length == 0 || name == line.size()) return text;
  const std::string before = dots + printable(line.substr(first, name - first));
  const std::size_t letters = std::max<std::size_t>(
      letters_in(line.substr(name, std::min<std::size_t>(quote.length, room / 2))), 1);
  return text + formatted("{} | {}{}\n", std::string(number.size(), ' '),
                          std::string(letters_in(before), ' '),
                          painted("^" + std::string(letters - 1, '~'), "1;32", style));
}

}  // namespace cuda_budget
