#include "launches/host_image.hpp"

#include <algorithm>
#include <cstring>

#include "binary/bytes.hpp"
#include "model/arch.hpp"

namespace cuda_budget {
namespace {

constexpr std::uint64_t writable_flag = 1;
constexpr std::uint64_t loaded_flag = 2;
constexpr std::uint64_t code_flag = 4;

struct Relocation {
  std::uint64_t offset;
  std::uint32_t type;
  std::uint32_t symbol;
  std::uint64_t addend;
};

/// A relocation puts `width` bits of its value, less the lowest `dropped`, at bit `shift`.
struct Field {
  std::uint64_t value = 0;
  unsigned width = 0;
  unsigned shift = 0;
  unsigned dropped = 0;
};

Address page_of(Address address) { return address & ~Address{0xfff}; }

std::int64_t signed_field(std::uint32_t word, unsigned shift, unsigned width) {
  return static_cast<std::int64_t>(std::uint64_t{word >> shift} << (64 - width)) >> (64 - width);
}

/// The numbers are those of the two processors' ABIs. `slot` is the symbol's in the offset table.
std::vector<Field> fields_of(std::uint32_t type, Address target, Address slot, Address place) {
  // ADR and ADRP keep the two lowest bits of their distance apart from the rest.
  const auto split = [](std::uint64_t distance) {
    return std::vector<Field>{{distance, 2, 29}, {distance, 19, 5, 2}};
  };
  const auto low_bits = [](Address address, unsigned scale) {
    return std::vector<Field>{{address & 0xfffU, 12, 10, scale}};
  };
  // clang-format off
  switch (type) {  // NOLINT(bugprone-switch-missing-default-case)
    case 1: case 257: return {{target, 64}};
    case 10: case 11: return {{target, 32}};
    case 2: case 4: case 261: return {{target - place, 32}};
    case 9: case 41: case 42: return {{slot - place, 32}};
    case 273: case 280: return {{target - place, 19, 5, 2}};
    case 279: return {{target - place, 14, 5, 2}};
    case 282: case 283: return {{target - place, 26, 0, 2}};
    case 274: return split(target - place);
    case 275: return split((page_of(target) - page_of(place)) >> 12U);
    case 311: return split((page_of(slot) - page_of(place)) >> 12U);
    case 277: case 278: return low_bits(target, 0);
    case 284: case 285: case 286: return low_bits(target, type - 283);
    case 299: return low_bits(target, 4);
    case 312: return low_bits(slot, 3);
  }
  // clang-format on
  return {};
}

void put(const Field& field, std::uint64_t offset, std::string& bytes) {
  const std::size_t size = field.width == 64 ? 8 : 4;
  std::uint64_t word = 0;
  std::memcpy(&word, slice(bytes, offset, size, "a relocation's place").data(), size);
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - field.width) << field.shift;
  word = (word & ~mask) | ((field.value >> field.dropped << field.shift) & mask);
  std::memcpy(&bytes[offset], &word, size);
}

}  // namespace

class HostImage::Loader {
 public:
  Loader(const ElfFile& elf, HostImage& image) : elf_(&elf), image_(&image) {}

  void load_sections() {
    for (const ElfSection& section : elf_->sections()) {
      const bool is_device_code = section.name.ends_with("fatbin");
      const bool is_loaded = (section.flags & loaded_flag) != 0 && !is_device_code;
      const Address start =
          elf_->relocatable() ? reserve(is_loaded ? section.size : 0) : section.address;
      starts_.push_back(start);
      end_ = std::max(end_, start + (is_loaded ? section.size : 0));
      const bool is_constant = (section.flags & writable_flag) == 0 ||
                               section.name.starts_with(".data.rel.ro") ||
                               section.name.starts_with(".got");
      if (is_loaded && is_constant && !section.bytes.empty() && section.name != ".eh_frame")
        image_->segments_[start] = {
            section.name, section.bytes, {}, (section.flags & code_flag) != 0};
    }
  }

  /// Returns the address of each symbol of the table.
  std::vector<Address> load_symbols(std::string_view table) {
    std::vector<Address> addresses;
    for (const ElfSymbol& symbol : elf_->symbols(table)) {
      const std::string_view name = symbol.name.substr(0, symbol.name.find('@'));
      const bool is_defined = symbol.section != 0 && symbol.section < starts_.size();
      Address address =
          symbol.value + (is_defined && elf_->relocatable() ? starts_[symbol.section] : 0);
      if (!is_defined) {
        const auto [known, is_new] = undefined_.try_emplace(name);
        if (is_new) known->second = reserve(1);
        address = known->second;
      }
      addresses.push_back(address);
      if (is_defined && (symbol.type != elf::function_symbol || symbol.size == 0)) continue;
      const bool is_exported =
          symbol.binding == elf::global_binding && (elf_->relocatable() || table == ".dynsym");
      HostFunction& function =
          image_->functions_
              .try_emplace(address, HostFunction{name, address, is_defined ? symbol.size : 0})
              .first->second;
      function.is_exported |= is_exported;
    }
    return addresses;
  }

  void relocate(const ElfSection& section, const std::vector<Address>& symbols) {
    const auto segment = elf_->relocatable() && section.info < starts_.size()
                             ? image_->segments_.find(starts_[section.info])
                             : image_->segments_.end();
    if (elf_->relocatable() && segment == image_->segments_.end()) return;
    if (elf_->relocatable()) segment->second.relocated = segment->second.stored;
    if (slots_ == 0) slots_ = reserve(8 * symbols.size());
    for (std::size_t at = 0; at + sizeof(Relocation) <= section.bytes.size();
         at += sizeof(Relocation)) {
      const auto row = load<Relocation>(section.bytes, at, "a relocation");
      if (row.symbol >= symbols.size()) continue;
      const Address symbol = row.symbol == 0 ? 0 : symbols[row.symbol];
      if (!elf_->relocatable()) {
        // The program may change a pointer in its own data.
        if (image_->segment_at(row.offset) != nullptr)
          image_->pointers_[row.offset] = symbol + row.addend;
        continue;
      }
      const Address slot = slots_ + (8 * Address{row.symbol});
      image_->pointers_[slot] = symbol;
      for (const Field& field :
           fields_of(row.type, symbol + row.addend, slot + row.addend, segment->first + row.offset))
        put(field, row.offset, segment->second.relocated);
    }
  }

 private:
  Address reserve(std::uint64_t bytes) {
    const Address start = round_up(end_ + 1, 32);
    end_ = start + bytes;
    return start;
  }

  const ElfFile* elf_;
  HostImage* image_;
  std::vector<Address> starts_;
  std::unordered_map<std::string_view, Address> undefined_;
  /// Sizes and counts are smaller than this, so they are never mistaken for an address.
  Address end_ = Address{1} << 26U;
  Address slots_ = 0;
};

std::optional<HostImage> HostImage::of(std::string_view bytes) {
  constexpr std::uint16_t x86_64_machine = 62;
  constexpr std::uint16_t aarch64_machine = 183;
  constexpr std::size_t machine_offset = 18;
  if (!is_elf(bytes)) return std::nullopt;
  const ElfFile elf(bytes);
  const auto machine = load<std::uint16_t>(bytes, machine_offset, "the ELF header");
  if ((machine != x86_64_machine && machine != aarch64_machine) || elf.find(".symtab") == nullptr)
    return std::nullopt;
  HostImage image;
  image.processor_ = machine == x86_64_machine ? Processor::x86_64 : Processor::aarch64;
  Loader loader(elf, image);
  loader.load_sections();
  std::vector<Address> symbols = loader.load_symbols(".symtab");
  if (!elf.relocatable()) symbols = loader.load_symbols(".dynsym");
  for (const ElfSection& section : elf.sections()) {
    const bool applies = elf.relocatable() || (section.flags & loaded_flag) != 0;
    if (section.type == elf::relocations_with_addends && applies) loader.relocate(section, symbols);
  }
  for (const auto& [start, segment] : image.segments_) {
    if (segment.name.starts_with(".plt")) image.find_stubs(start, segment);
  }
  for (const auto& [start, segment] : image.segments_) {
    if (segment.is_code && !segment.name.starts_with(".plt"))
      image.find_calls(start, segment.bytes());
  }
  return image;
}

/// Each stub jumps through a pointer. It may start with an instruction that marks a branch's
/// target.
void HostImage::find_stubs(Address start, const Segment& segment) {
  const std::string_view code = segment.bytes();
  const std::size_t step = processor_ == Processor::x86_64 ? 1 : 4;
  for (std::size_t at = 0; at + 6 <= code.size(); at += step) {
    Address slot = 0;
    if (processor_ == Processor::x86_64 && code.substr(at, 2) == "\xff\x25") {
      slot = start + at + 6 + static_cast<Address>(load<std::int32_t>(code, at + 2, "a stub"));
    } else if (processor_ == Processor::aarch64 && at + 8 <= code.size()) {
      const auto page = load<std::uint32_t>(code, at, "a stub");
      const auto pages = (signed_field(page, 5, 19) * 4) + ((page >> 29U) & 3U);
      slot = page_of(start + at) + (static_cast<Address>(pages) << 12U) +
             (8 * Address{(load<std::uint32_t>(code, at + 4, "a stub") >> 10U) & 0xfffU});
    }
    const auto pointer = pointers_.find(slot);
    if (pointer == pointers_.end()) continue;
    stubs_[start + at] = stubs_[(start + at) & ~Address{7}] = pointer->second;
  }
}

/// Decoding all code would take far longer than this search for bytes. A wrong match only makes a
/// function be read in vain.
void HostImage::find_calls(Address start, std::string_view code) {
  if (processor_ == Processor::aarch64) {
    for (std::size_t at = 0; at + 4 <= code.size(); at += 4) {
      const auto word = load<std::uint32_t>(code, at, "code");
      if (((word >> 26U) & 0x1fU) == 5)
        add_call(start + at, start + at + static_cast<Address>(signed_field(word, 0, 26) * 4));
    }
    return;
  }
  for (std::size_t at = 1; at + 4 <= code.size(); ++at) {
    const auto last = static_cast<unsigned char>(code[at - 1]);
    const bool is_direct = (last & 0xfeU) == 0xe8;
    if (!is_direct && (at < 2 || code[at - 2] != '\xff' || (last != 0x15 && last != 0x25)))
      continue;
    const Address to = start + at + 4 + static_cast<Address>(load<std::int32_t>(code, at, "code"));
    if (is_direct) {
      add_call(start + at - 1, to);
    } else if (const auto pointer = pointers_.find(to); pointer != pointers_.end()) {
      add_call(start + at - 2, pointer->second);
    }
  }
}

void HostImage::add_call(Address from, Address to) {
  if (const HostFunction* function = function_at(to)) calls_.emplace(function->start, from);
}

const HostFunction* HostImage::function_at(Address address) const {
  const auto stub = stubs_.find(address);
  const auto found = functions_.find(stub != stubs_.end() ? stub->second : address);
  return found != functions_.end() ? &found->second : nullptr;
}

const HostFunction* HostImage::function_around(Address address) const {
  const auto after = functions_.upper_bound(address);
  if (after == functions_.begin()) return nullptr;
  const HostFunction& function = std::prev(after)->second;
  return address - function.start < function.size ? &function : nullptr;
}

std::vector<Address> HostImage::calls_of(const HostFunction& function) const {
  std::vector<Address> calls;
  for (auto [call, end] = calls_.equal_range(function.start); call != end; ++call)
    calls.push_back(call->second);
  std::ranges::sort(calls);
  return calls;
}

const std::pair<const Address, HostImage::Segment>* HostImage::segment_at(Address address) const {
  const auto after = segments_.upper_bound(address);
  if (after == segments_.begin()) return nullptr;
  const auto& segment = *std::prev(after);
  return address - segment.first < segment.second.stored.size() ? &segment : nullptr;
}

std::string_view HostImage::code_at(Address address) const {
  const auto* segment = segment_at(address);
  return segment != nullptr && segment->second.is_code
             ? segment->second.bytes().substr(address - segment->first)
             : std::string_view{};
}

std::optional<std::uint64_t> HostImage::constant_at(Address address, unsigned size) const {
  if (const auto pointer = pointers_.find(address); pointer != pointers_.end() && size == 8)
    return pointer->second;
  const auto* segment = segment_at(address);
  if (segment == nullptr) return std::nullopt;
  const std::string_view bytes = segment->second.bytes().substr(address - segment->first);
  if (bytes.size() < size || size > 8) return std::nullopt;
  std::uint64_t value = 0;
  std::memcpy(&value, bytes.data(), size);  // NOLINT(bugprone-suspicious-stringview-data-usage)
  return value;
}

std::pair<std::string_view, std::uint64_t> HostImage::place_of(Address address) const {
  const auto* segment = segment_at(address);
  if (segment == nullptr) return {};
  return {segment->second.name, address - segment->first};
}

}  // namespace cuda_budget
