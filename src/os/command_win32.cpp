#include "os/command.hpp"

#include <memory>
#include <new>

#include "os/win32.hpp"

#include <shellapi.h>

namespace cuda_budget {

Words shell_words(std::string_view line) {
  // The first word of a command line follows rules of its own, so a word goes before ours.
  const std::string text = "program " + replace_all(replace_all(line, "\r", " "), "\n", " ");
  int count = 0;
  const std::unique_ptr<wchar_t*, decltype(&::LocalFree)> wide(
      ::CommandLineToArgvW(widen(text).c_str(), &count), &::LocalFree);
  if (!wide) throw std::bad_alloc();
  Words words;
  for (int i = 1; i < count; ++i) words.push_back(narrow(wide.get()[i]));
  return words;
}

// A program splits its own command line. Backslashes are special there only before a quote.
std::string shell_word(std::string_view word) {
  if (!word.empty() && word.find_first_of(" \t\n\"") == std::string_view::npos) {
    return std::string(word);
  }
  std::string text = "\"";
  std::size_t backslashes = 0;
  for (const char c : word) {
    if (c == '"') text.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    text += c;
  }
  return text.append(backslashes, '\\') + '"';
}

}  // namespace cuda_budget
