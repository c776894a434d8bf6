// An `ar` archive is a magic line and then members, each behind a 60-byte text header. A thin
// archive holds only the headers, and names files outside it. A Windows `.lib` is an archive too.
#include "binary/host/archive.hpp"

#include <algorithm>

#include "binary/bytes.hpp"
#include "binary/host/coff_file.hpp"
#include "support/text.hpp"

namespace cuda_budget {

bool is_thin_archive(std::string_view bytes) { return bytes.starts_with("!<thin>\n"); }

bool is_archive(std::string_view bytes) {
  return bytes.starts_with("!<arch>\n") || is_thin_archive(bytes);
}

std::vector<ArchiveMember> read_archive(std::string_view bytes) {
  constexpr std::size_t header_size = 60;
  constexpr std::size_t longest_path = 4096;
  std::vector<ArchiveMember> members;
  std::string_view long_names;
  for (std::uint64_t at = 8; at < bytes.size(); at += at % 2) {
    const std::string_view header = slice(bytes, at, header_size, "an archive member's header");
    const auto size = parse_number(trim(header.substr(48, 10)));
    if (!size || !header.ends_with("`\n")) fail("damaged archive: a bad header at byte {}", at);
    std::string_view name = trim(header.substr(0, 16));
    const bool is_table =
        name == "/" || name == "//" || name == "/SYM64/" || name.starts_with("/<");
    const std::uint64_t stored = is_table || !is_thin_archive(bytes) ? *size : 0;
    std::string_view content = slice(bytes, at + header_size, stored, "an archive member");
    at += header_size + stored;
    if (name == "//") long_names = content;
    if (is_table) continue;

    if (name.starts_with("#1/")) {  // BSD: the name leads the content.
      name = slice(content, 0, parse_number(name.substr(3)).value_or(0), "a member's name");
      content.remove_prefix(name.size());
      name = name.substr(0, name.find('\0'));
    } else if (name.starts_with('/')) {
      const auto offset = parse_number(name.substr(1, name.find_first_of(" :") - 1));
      if (!offset || *offset >= long_names.size()) fail("damaged archive: a member has no name");
      name = long_names.substr(*offset, longest_path);
      name = name.substr(0, name.find_first_of(std::string_view("\n\0", 2)));
    }
    if (name.ends_with('/')) name.remove_suffix(1);
    // Microsoft's tools keep a member's folders in its name.
    const bool is_for_windows = coff_kind(content) != CoffKind::none;
    members.push_back({is_for_windows ? replace_all(name, "\\", "/") : std::string(name), content});
  }
  return members;
}

}  // namespace cuda_budget
