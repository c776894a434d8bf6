#include "binary/device/function_code.hpp"

#include <algorithm>

#include "binary/bytes.hpp"
#include "names/names.hpp"

namespace cuda_budget {
namespace {

/// The payloads of a section's records with this id. cubin_records.cpp describes the format.
std::vector<std::string_view> records_of(std::string_view section, std::uint8_t id) {
  constexpr std::string_view what = "a cubin record";
  constexpr std::uint8_t with_payload = 4;
  std::vector<std::string_view> payloads;
  for (std::string_view rest = section; !rest.empty();) {
    const bool has_payload = load<std::uint8_t>(rest, 0, what) == with_payload;
    const std::string_view payload =
        slice(rest, 4, has_payload ? load<std::uint16_t>(rest, 2, what) : 0, what);
    if (load<std::uint8_t>(rest, 1, what) == id) payloads.push_back(payload);
    rest.remove_prefix(4 + payload.size());
  }
  return payloads;
}

}  // namespace

std::optional<FunctionCode> find_function(const ElfFile& cubin, std::string_view mangled) {
  constexpr std::string_view prefix = ".text.";
  const std::vector<ElfSymbol> symbols = cubin.symbols();
  std::vector<FunctionCode> functions;
  for (Index i = 0; i < symbols.size(); ++i) {
    if (symbols[i].section >= cubin.sections().size()) continue;
    const ElfSection& section = cubin.sections()[symbols[i].section];
    if (!section.name.starts_with(prefix) ||
        section.name.substr(prefix.size()) != symbols[i].name) {
      continue;
    }
    functions.push_back({std::string(symbols[i].name), i, symbols[i].section, section.bytes});
    if (symbols[i].name == mangled) return functions.back();
  }
  const ReadableName wanted = readable(mangled);
  for (const FunctionCode& function : functions) {
    const ReadableName name = readable(function.mangled);
    if (name.name == wanted.name && name.signature == wanted.signature) return function;
  }
  return std::nullopt;
}

std::vector<Size> spill_addresses(const ElfFile& cubin, const FunctionCode& function) {
  constexpr std::uint8_t annotations = 0x55;
  constexpr std::uint32_t spill = 1;
  std::vector<Size> addresses;
  for (const std::string_view payload :
       records_of(cubin.content(".nv.info." + function.mangled), annotations)) {
    for (std::size_t at = 0; at + 8 <= payload.size(); at += 8) {
      if (load<std::uint32_t>(payload, at, "a spill mark") != spill) break;
      addresses.push_back(load<std::uint32_t>(payload, at + 4, "a spill mark"));
    }
  }
  std::ranges::sort(addresses);
  return addresses;
}

std::string fit_for_nvdisasm(std::string_view bytes) {
  constexpr std::uint8_t registers = 0x2f;
  const ElfFile cubin(bytes);
  std::string copy(bytes);
  const auto lower_count = [&](std::size_t at) {
    if (at < copy.size() && copy[at] == '\xff') copy[at] = '\xfe';
  };
  for (const std::string_view payload : records_of(cubin.content(".nv.info"), registers)) {
    if (payload.size() == 8)
      lower_count(static_cast<std::size_t>(payload.data() - bytes.data()) + 4);
  }
  // The count is also the top byte of the `info` in a code section's header.
  const auto headers = load<std::uint64_t>(bytes, 0x28, "an ELF header");
  for (std::size_t i = 0; i < cubin.sections().size(); ++i) {
    if (cubin.sections()[i].name.starts_with(".text.")) lower_count(headers + (i * 64) + 47);
  }
  return copy;
}

}  // namespace cuda_budget
