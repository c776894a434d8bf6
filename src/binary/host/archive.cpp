// An `ar` archive is a magic line and then members, each behind a 60-byte text header. A thin
// archive holds only the headers, and names files outside it. A Windows `.lib` is an archive too.
#include "binary/host/archive.hpp"

#include <algorithm>
#include <utility>

#include "binary/bytes.hpp"
#include "binary/host/coff_file.hpp"
#include "support/text.hpp"

namespace cuda_budget {

namespace {

constexpr std::string_view index_name = "the index of an archive";

/// Returns the place of the last member that an index of symbols names. The numbers of System V's
/// index are big-endian: a count, and then that many places.
std::uint64_t last_place_in(std::string_view index, std::size_t width) {
  const auto number = [&](std::uint64_t i) {
    std::uint64_t value = 0;
    for (const char byte : slice(index, i * width, width, index_name))
      value = (value << 8U) | static_cast<unsigned char>(byte);
    return value;
  };
  std::uint64_t last = 0;
  for (std::uint64_t i = 0, count = index.empty() ? 0 : number(0); i < count; ++i)
    last = std::max(last, number(i + 1));
  return last;
}

/// BSD's index has its size in bytes, and then pairs of a name and a place.
std::uint64_t last_place_in_bsd(std::string_view index) {
  std::uint64_t last = 0;
  for (std::uint64_t at = 8, end = load<std::uint32_t>(index, 0, index_name); at <= end; at += 8)
    last = std::max<std::uint64_t>(last, load<std::uint32_t>(index, at, index_name));
  return last;
}

/// A long name lies in a table, or else before the content, from which it is then taken.
std::string_view whole_name_of(std::string_view name, std::string_view long_names,
                               std::string_view& content, ArchiveMember& member) {
  constexpr std::size_t longest_path = 4096;
  if (name.starts_with("#1/")) {  // BSD: the name leads the content.
    name = slice(content, 0, parse_number(name.substr(3)).value_or(0), "a member's name");
    content.remove_prefix(name.size());
    name = name.substr(0, name.find('\0'));
  } else if (name.starts_with('/')) {
    const auto offset = parse_number(name.substr(1, name.find_first_of(" :") - 1));
    if (!offset || *offset >= long_names.size()) fail("damaged archive: a member has no name");
    if (contains(name, ":"))
      member.nested_at = parse_number(trim(split(name.substr(name.find(':') + 1), ' ').front()));
    name = long_names.substr(*offset, longest_path);
    name = name.substr(0, name.find_first_of(std::string_view("\n\0", 2)));
  }
  if (name.ends_with('/')) name.remove_suffix(1);
  return name;
}

}  // namespace

bool is_thin_archive(std::string_view bytes) { return bytes.starts_with("!<thin>\n"); }

bool is_archive(std::string_view bytes) {
  return bytes.starts_with("!<arch>\n") || is_thin_archive(bytes);
}

std::vector<ArchiveMember> read_archive(std::string_view bytes) {
  constexpr std::size_t header_size = 60;

  std::vector<ArchiveMember> members;
  std::string_view long_names;
  std::uint64_t last_indexed = 0;
  for (std::uint64_t at = 8; at < bytes.size(); at += at % 2) {
    const std::string_view header = slice(bytes, at, header_size, "an archive member's header");
    const auto size = parse_number(trim(header.substr(48, 10)));
    if (!size || !header.ends_with("`\n")) fail("damaged archive: a bad header at byte {}", at);
    std::string_view name = trim(header.substr(0, 16));
    const bool is_table =
        name == "/" || name == "//" || name == "/SYM64/" || name.starts_with("/<");
    const std::uint64_t stored = is_table || !is_thin_archive(bytes) ? *size : 0;
    std::string_view content = slice(bytes, at + header_size, stored, "an archive member");
    ArchiveMember member{{}, {}, std::exchange(at, at + header_size + stored)};
    // A Windows library has a second index called `/`, in another form.
    if (member.header_at == 8 && (name == "/" || name == "/SYM64/"))
      last_indexed = last_place_in(content, name == "/" ? 4 : 8);
    if (name == "//") long_names = content;
    if (is_table) continue;

    name = whole_name_of(name, long_names, content, member);
    if (name == "__.SYMDEF" || name == "__.SYMDEF SORTED")
      last_indexed = last_place_in_bsd(content);
    // The second lists the libraries that this one needs.
    if (name.starts_with("__.SYMDEF") || name.ends_with("__.LIBDEP")) continue;
    // Microsoft's tools keep a member's folders in its name.
    const bool is_for_windows = coff_kind(content) != CoffKind::none;
    member.name = is_for_windows ? replace_all(name, "\\", "/") : std::string(name);
    member.bytes = content;
    member.header_at += stored - content.size();
    members.push_back(std::move(member));
  }
  if (last_indexed >= bytes.size())
    fail("truncated archive: its index names a member past its end");
  return members;
}

}  // namespace cuda_budget
