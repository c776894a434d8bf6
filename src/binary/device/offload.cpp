// An offload binary holds one image for one device, and a section holds several back to back.
// Offsets count from the start of the binary. The tests hold this against `llvm-objdump`.
//
//   header  0x00 magic, u32 version   0x08 u64 size   0x10 u64 offset of the entry
//   entry   0x08 u64 offset of the strings, u64 their number   0x18 u64 image offset, u64 size
//   string  u64 offset of its key, u64 offset of its value
//
// The keys `triple` and `arch` name the device. The entry's own kind is not used, since it only
// repeats the ending of the file that the image came from.
#include "binary/device/offload.hpp"

#include <optional>
#include <set>

#include "binary/bytes.hpp"
#include "binary/device/ptx.hpp"
#include "binary/host/elf_file.hpp"

namespace cuda_budget {
namespace {

constexpr std::string_view offload_binary = "an offload binary";

std::string_view first_offload_binary(std::string_view bytes) {
  constexpr std::uint64_t header_size = 32;
  if (!is_offload_binary(bytes)) fail("damaged: an offload binary lacks its magic number");
  if (const auto version = load<std::uint32_t>(bytes, 4, offload_binary); version != 1) {
    fail("offload binary version {} is unknown to this release of CudaBudget", version);
  }
  const auto size = load<std::uint64_t>(bytes, 8, offload_binary);
  if (size < header_size) fail("damaged: an offload binary of {} bytes", size);
  return slice(bytes, 0, size, offload_binary);
}

std::string_view offload_string(std::string_view binary, std::string_view entry,
                                std::string_view key) {
  constexpr std::uint64_t most_strings = 64;
  constexpr std::uint64_t row = 16;
  const auto count = load<std::uint64_t>(entry, 0x10, offload_binary);
  if (count > most_strings) fail("damaged: an offload binary with {} strings", count);
  const std::string_view rows =
      slice(binary, load<std::uint64_t>(entry, 0x08, offload_binary), count * row, offload_binary);
  for (std::uint64_t at = 0; at < rows.size(); at += row) {
    if (string_at(binary, load<std::uint64_t>(rows, at, offload_binary)) == key)
      return string_at(binary, load<std::uint64_t>(rows, at + 8, offload_binary));
  }
  fail("damaged: an offload binary names no {}", key);
}

Code offloaded_code(std::string_view image) {
  if (is_cubin(image)) return Code::machine;
  if (image.starts_with("BC\xC0\xDE")) return Code::lto;
  if (is_ptx(image)) return Code::ptx;
  fail("an offload binary for an NVIDIA GPU holds no cubin, PTX or LLVM bitcode");
}

/// Returns nothing for another vendor's device.
std::optional<FatbinEntry> offloaded_image(std::string_view binary) {
  constexpr std::uint64_t entry_size = 40;
  const std::string_view entry =
      slice(binary, load<std::uint64_t>(binary, 0x10, offload_binary), entry_size, offload_binary);
  if (!offload_string(binary, entry, "triple").starts_with("nvptx")) return std::nullopt;
  const std::string_view arch_name = offload_string(binary, entry, "arch");
  const auto arch = Arch::parse(arch_name);
  if (!arch) fail("an offload binary is for \"{}\", which is no one GPU", printable(arch_name));
  FatbinEntry image;
  image.arch = *arch;
  image.payload = slice(binary, load<std::uint64_t>(entry, 0x18, offload_binary),
                        load<std::uint64_t>(entry, 0x20, offload_binary), offload_binary);
  image.code = offloaded_code(image.payload);
  image.stored_size = binary.size();
  return image;
}

/// Calls `visit` with each binary. Linkers put zeros between them.
template <class Visit>
void for_each_offload_binary(std::string_view bytes, Visit visit) {
  for (auto start = bytes.find_first_not_of('\0'); start != std::string_view::npos;) {
    const std::string_view binary = first_offload_binary(bytes.substr(start));
    visit(binary);
    start = bytes.find_first_not_of('\0', start + binary.size());
  }
}

}  // namespace

bool is_offload_binary(std::string_view bytes) { return bytes.starts_with("\x10\xFF\x10\xAD"); }

std::vector<std::string_view> split_offload_units(std::string_view section) {
  std::vector<std::string_view> units;
  // Nothing marks where a file's binaries end, but no file has two of one kind for one GPU.
  std::set<CodeFor> in_unit;
  for_each_offload_binary(section, [&](std::string_view binary) {
    const auto image = offloaded_image(binary);
    if (!image || in_unit.contains({image->code, image->arch})) in_unit.clear();
    if (!image) return;
    if (in_unit.empty()) units.push_back(binary);
    in_unit.insert({image->code, image->arch});
    const std::size_t start = offset_in(section, units.back());
    units.back() = section.substr(start, offset_in(section, binary) + binary.size() - start);
  });
  return units;
}

std::vector<FatbinEntry> read_offload_unit(std::string_view unit) {
  std::vector<FatbinEntry> images;
  for_each_offload_binary(unit, [&](std::string_view binary) {
    if (const auto image = offloaded_image(binary)) images.push_back(*image);
  });
  return images;
}

}  // namespace cuda_budget
