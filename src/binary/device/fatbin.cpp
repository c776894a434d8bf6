// A fatbin holds one translation unit's code for several GPUs. NVIDIA does not document it; the
// layout below was measured on CUDA 12.0 to 13.2, and the tests hold it against cuobjdump.
//
// Header: u32 magic, u16 version, u16 header size, u64 size of the entries. Each entry has:
//   0x00 u16 kind           0x10 u32 compressed size   0x28 u64 flags
//   0x04 u32 header size    0x1c u32 architecture      0x38 u64 uncompressed size
//   0x08 u64 padded size    0x20 u32, u32 name offset and length
#include "binary/device/fatbin.hpp"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>

#include "binary/bytes.hpp"
#include "support/text.hpp"

namespace cuda_budget {
namespace {

constexpr std::string_view fatbin_magic = "\x50\xED\x55\xBA";
constexpr std::uint64_t debug_flag = 0x2;
constexpr std::uint64_t lz4_flag = 0x2000;
constexpr std::uint64_t zstd_flag = 0x8000;
constexpr std::uint64_t arch_specific_flag = 0x100000;
constexpr std::uint64_t family_flag = 0x200000;

std::string_view entries_of(std::string_view fatbin) {
  constexpr std::string_view what = "a fatbin";
  if (!is_fatbin(fatbin)) fail("damaged: a fatbin lacks its magic number");
  if (const auto version = load<std::uint16_t>(fatbin, 4, what); version != 1) {
    fail("fatbin version {} is unknown to this release of CudaBudget", version);
  }
  const auto header_size = load<std::uint16_t>(fatbin, 6, what);
  if (header_size < 16) fail("damaged: a fatbin header of {} bytes", header_size);
  return slice(fatbin, header_size, load<std::uint64_t>(fatbin, 8, what), what);
}

std::optional<Code> code_of(std::string_view header) {
  const auto kind = load<std::uint16_t>(header, 0, "a fatbin entry");
  if (kind == 1) return Code::ptx;
  if (kind == 2) return Code::machine;
  if (kind == 8) return Code::lto;
  if (kind == 128) return Code::tile;
  return std::nullopt;
}

/// Calls `visit` with the header and the padded payload of each entry.
template <class Visit>
void for_each_entry(std::string_view fatbin, Visit visit) {
  constexpr std::string_view what = "a fatbin entry";
  for (std::string_view rest = entries_of(fatbin); !rest.empty();) {
    const std::string_view header = slice(rest, 0, load<std::uint32_t>(rest, 4, what), what);
    const std::string_view padded =
        slice(rest, header.size(), load<std::uint64_t>(header, 0x08, what), what);
    visit(header, padded);
    rest.remove_prefix(header.size() + padded.size());
  }
}

}  // namespace

bool FatbinEntry::is_lz4() const { return (flags & lz4_flag) != 0; }
bool FatbinEntry::is_debug() const { return (flags & debug_flag) != 0; }

bool is_fatbin(std::string_view bytes) { return bytes.starts_with(fatbin_magic); }

std::vector<std::string_view> split_fatbins(std::string_view section) {
  std::vector<std::string_view> fatbins;
  for (auto start = section.find_first_not_of('\0'); start != std::string_view::npos;
       start = section.find_first_not_of('\0')) {
    section.remove_prefix(start);
    const std::size_t entries = entries_of(section).size();
    fatbins.push_back(section.substr(0, load<std::uint16_t>(section, 6, "a fatbin") + entries));
    section.remove_prefix(fatbins.back().size());
  }
  return fatbins;
}

std::vector<FatbinEntry> read_fatbin(std::string_view fatbin) {
  constexpr std::string_view what = "a fatbin entry";
  std::vector<FatbinEntry> entries;
  for_each_entry(fatbin, [&](std::string_view header, std::string_view padded) {
    const auto code = code_of(header);
    if (!code) return;
    FatbinEntry entry;
    entry.code = *code;
    entry.flags = load<std::uint64_t>(header, 0x28, what);
    entry.unpacked_size = load<std::uint64_t>(header, 0x38, what);
    entry.arch.number = load<std::uint32_t>(header, 0x1c, what);
    if (entry.arch.number < 10 || entry.arch.number > 999) {
      fail("damaged: a fatbin entry for architecture {}", entry.arch.number);
    }
    if ((entry.flags & arch_specific_flag) != 0) entry.arch.suffix = 'a';
    if ((entry.flags & family_flag) != 0) entry.arch.suffix = 'f';
    entry.name = slice(header, load<std::uint32_t>(header, 0x20, what),
                       load<std::uint32_t>(header, 0x24, what), what);
    const auto compressed_size = load<std::uint32_t>(header, 0x10, what);
    entry.payload = compressed_size == 0 ? padded : slice(padded, 0, compressed_size, what);
    entry.stored_size = header.size() + padded.size();
    entries.push_back(entry);
  });
  return entries;
}

std::vector<UnknownEntry> unknown_entries(std::string_view fatbin) {
  std::vector<UnknownEntry> entries;
  for_each_entry(fatbin, [&](std::string_view header, std::string_view padded) {
    if (code_of(header)) return;
    entries.push_back({load<std::uint16_t>(header, 0, "a fatbin entry"),
                       load<std::uint32_t>(header, 0x1c, "a fatbin entry"),
                       header.size() + padded.size()});
  });
  return entries;
}

std::string_view Unpacker::unpack(const FatbinEntry& entry) {
  const std::string_view packed = entry.payload;
  const std::uint64_t size = entry.unpacked_size;
  if ((entry.flags & (lz4_flag | zstd_flag)) == 0) {
    if (size == 0) return packed;
    fail("its compression (flags {:#x}) is unknown to this release of CudaBudget", entry.flags);
  }
  if (size > limits::unpacked_bytes || packed.size() > limits::unpacked_bytes) {
    fail("device code of {} is over the limit of {}", counted(size, "byte"),
         commas(limits::unpacked_bytes));
  }
  if (size >= capacity_ || !buffer_) {
    buffer_.reset();
    capacity_ = size + 1;
    buffer_.reset(static_cast<char*>(std::malloc(capacity_)));
  }
  char* out = buffer_.get();
  if (out == nullptr) fail("not enough memory to unpack {} of device code", counted(size, "byte"));
  if ((entry.flags & zstd_flag) != 0) {
    if (!zstd_) zstd_.reset(ZSTD_createDCtx(), &ZSTD_freeDCtx);
    if (!zstd_) throw std::bad_alloc();
    const auto got = ZSTD_decompressDCtx(zstd_.get(), out, size, packed.data(), packed.size());
    if (ZSTD_isError(got) != 0) fail("damaged zstd data: {}", ZSTD_getErrorName(got));
    if (got != size) fail("damaged zstd data: {} bytes in place of {}", got, size);
  } else if (LZ4_decompress_safe(packed.data(), out, static_cast<int>(packed.size()),
                                 static_cast<int>(size)) != static_cast<int>(size)) {
    fail("damaged LZ4 data");
  }
  return {out, size};
}

}  // namespace cuda_budget
