// A magic number proves nothing: the CUDA runtime has both in its own code and tables. So a find
// counts only if its whole structure holds together.
#include "binary/embedded_code.hpp"

#include <algorithm>
#include <optional>

#include <bit>
#include "binary/bytes.hpp"
#include "binary/host/elf_file.hpp"
#include "support/text.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

constexpr auto none = std::string_view::npos;
constexpr std::string_view what = "embedded code";

/// Finds `magic` by its byte at `rare`, which is the one that host code and data hold least often.
std::size_t find_magic(std::string_view data, std::string_view magic, std::size_t rare,
                       std::size_t from) {
  for (auto at = data.find(magic[rare], from + rare); at != none;
       at = data.find(magic[rare], at + 1)) {
    if (data.substr(at - rare).starts_with(magic)) return at - rare;
  }
  return none;
}

std::size_t next_fatbin(std::string_view data, std::size_t from) {
  // The magic number, version 1 and a header of 16 bytes.
  return find_magic(data, {"\x50\xED\x55\xBA\x01\x00\x10\x00", 8}, 3, from);
}

std::size_t next_elf(std::string_view data, std::size_t from) {
  // The magic number, 64 bits and little-endian.
  return find_magic(data, "\177ELF\2\1", 0, from);
}

/// A plain cubin and a zstd frame have magic numbers of their own, and plain PTX is text.
bool payload_suits_header(std::string_view header, std::string_view payload) {
  constexpr std::uint64_t zstd_bit = 0x8000;
  const auto kind = load<std::uint16_t>(header, 0, what);
  if (!std::has_single_bit(kind)) return false;
  if (kind > 2) return true;  // LTO IR and later kinds are opaque.
  if ((load<std::uint64_t>(header, 0x28, what) & zstd_bit) != 0)
    return payload.starts_with("\x28\xB5\x2F\xFD");
  if (load<std::uint32_t>(header, 0x10, what) != 0)
    return load<std::uint64_t>(header, 0x38, what) != 0;
  return kind == 2 ? is_cubin(payload) : contains(payload.substr(0, 4096), ".version");
}

class Validator {
 public:
  explicit Validator(std::size_t data_size) : allowance_(4 * data_size) {}

  /// The entries must be well formed, and fill the fatbin exactly.
  std::optional<std::size_t> fatbin_size(std::string_view data) {
    constexpr std::size_t fatbin_header = 16;
    constexpr std::size_t shortest_entry_header = 64;
    constexpr std::uint16_t entry_version = 0x0101;
    if (data.size() < fatbin_header) return std::nullopt;
    const auto size = load<std::uint64_t>(data, 8, what);
    if (size == 0 || size > data.size() - fatbin_header) return std::nullopt;
    for (std::string_view rest = data.substr(fatbin_header, size); !rest.empty();) {
      if (rest.size() < shortest_entry_header) return std::nullopt;
      spend(shortest_entry_header);
      const auto header = load<std::uint32_t>(rest, 0x04, what);
      const auto payload = load<std::uint64_t>(rest, 0x08, what);
      const auto arch = load<std::uint32_t>(rest, 0x1c, what);
      const bool sound = load<std::uint16_t>(rest, 0x02, what) == entry_version &&
                         header >= shortest_entry_header && header < rest.size() && payload > 0 &&
                         payload <= rest.size() - header &&
                         load<std::uint32_t>(rest, 0x10, what) <= payload && arch >= 10 &&
                         arch <= 999;
      if (!sound || !payload_suits_header(rest, rest.substr(header, payload))) return std::nullopt;
      rest.remove_prefix(header + payload);
    }
    return fatbin_header + size;
  }

  /// An ELF file does not state its size. It ends with the last of its tables and sections.
  std::optional<std::size_t> cubin_size(std::string_view data) {
    constexpr std::size_t row = 64;  // The size of the ELF header, and of a section's header.
    if (data.size() < row || !is_cubin(data) || load<std::uint16_t>(data, 0x34, what) != row ||
        load<std::uint16_t>(data, 0x3a, what) != row) {
      return std::nullopt;
    }
    const auto sections_at = load<std::uint64_t>(data, 0x28, what);
    const auto segments_at = load<std::uint64_t>(data, 0x20, what);
    if (sections_at < row || sections_at > data.size() - row || segments_at > data.size()) {
      return std::nullopt;
    }
    std::uint64_t count = load<std::uint16_t>(data, 0x3c, what);
    if (count == 0) count = load<std::uint64_t>(data, sections_at + 0x20, what);
    if (count > (data.size() - sections_at) / row) return std::nullopt;
    spend(count * row);
    std::size_t end =
        std::max<std::size_t>(sections_at + count * row,
                              segments_at + std::size_t{load<std::uint16_t>(data, 0x36, what)} *
                                                load<std::uint16_t>(data, 0x38, what));
    bool has_symbols = false;
    try {
      const ElfFile elf(data);
      has_symbols = elf.find(".symtab") != nullptr;
      for (const ElfSection& section : elf.sections()) {
        if (!section.bytes.empty())
          end = std::max(end, offset_in(data, section.bytes) + section.bytes.size());
      }
    } catch (const Error& error) {
      trace("data that starts like a cubin is passed over: {}", error.what());
    }
    if (!has_symbols || end > data.size()) {
      // Reading the names of its sections may have cost as much as reading all the data.
      spend(data.size() / 16);
      return std::nullopt;
    }
    return end;
  }

 private:
  /// False starts may all point at one long table, and reading it for each would take for ever.
  void spend(std::size_t bytes) {
    if (bytes > allowance_) fail("too much of its data starts like device code and is none");
    allowance_ -= bytes;
  }

  std::size_t allowance_;
};

}  // namespace

std::vector<std::string_view> find_embedded_code(std::string_view data) {
  std::vector<std::string_view> found;
  Validator validator(data.size());
  std::size_t at = 0;
  std::size_t fatbin = next_fatbin(data, 0);
  while (at < data.size()) {
    if (fatbin < at) fatbin = next_fatbin(data, at);
    // The search for cubins stops at the next fatbin, so it never reads the inside of one.
    const std::size_t cubin = next_elf(data.substr(0, fatbin), at);
    const std::size_t start = std::min(cubin, fatbin);
    if (start == none) break;
    const std::string_view rest = data.substr(start);
    const auto size = start == cubin ? validator.cubin_size(rest) : validator.fatbin_size(rest);
    if (size) found.push_back(rest.substr(0, *size));
    at = start + size.value_or(1);
  }
  return found;
}

}  // namespace cuda_budget
