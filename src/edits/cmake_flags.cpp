#include "edits/cmake_flags.hpp"

#include "os/files.hpp"
#include "source/patch.hpp"
#include "support/text.hpp"

namespace cuda_budget {

std::optional<Edit> flag_for_source(const Roots& roots, const Location& rule,
                                    const std::string& target, const Path& source,
                                    const std::string& flag) {
  const Location stored = roots.stored(source);
  const Path lists = roots.absolute(rule);
  if (!rule.line || stored.is_absolute() ||
      stored.file.find_first_of("\"$;\\") != std::string::npos || !is_file(lists))
    return std::nullopt;
  const std::string text = read_file(lists);
  Edit edit = edit_for({{}, *rule.line, {}, {}}, lists, text);
  edit.text = formatted(
      "{}set_property(SOURCE \"${{CMAKE_{}_DIR}}/{}\" TARGET_DIRECTORY {} APPEND PROPERTY "
      "COMPILE_OPTIONS {}){}",
      text.substr(edit.begin, text.find_first_not_of(" \t", edit.begin) - edit.begin),
      stored.generated ? "BINARY" : "SOURCE", stored.file, target, flag,
      contains(text, "\r\n") ? "\r\n" : "\n");
  return edit;
}

}  // namespace cuda_budget
