#include "size/ledger.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "binary/bytes.hpp"
#include "binary/device/cubin.hpp"
#include "binary/device/ptx.hpp"
#include "binary/device_file.hpp"
#include "stored/spelling.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace cuda_budget {
namespace {

constexpr std::size_t byte_kinds = static_cast<std::size_t>(ByteKind::unknown) + 1;

/// Keeps each name once. A large library repeats its long names for every architecture.
class NameTable {
 public:
  std::vector<Index> add(const std::vector<ByteOwner>& owners) {
    std::vector<Index> places;
    const std::scoped_lock lock(mutex_);
    for (const ByteOwner& owner : owners) {
      auto found = places_.find(owner.mangled);
      if (found == places_.end()) {
        const auto place = static_cast<Index>(names_.size());
        found = places_.emplace(names_.emplace_back(owner.mangled), place).first;
      }
      places.push_back(found->second);
    }
    return places;
  }

  std::vector<LedgerName> take() && {
    std::vector<LedgerName> names(names_.size());
    for_each_index(names.size(), [&](std::size_t i) {
      names[i].readable = readable(names_[i]);
      names[i].mangled = std::move(names_[i]);
    });
    return names;
  }

 private:
  std::mutex mutex_;
  std::deque<std::string> names_;
  std::unordered_map<std::string_view, Index> places_;
};

std::vector<FatbinEntry> entries_of(std::string_view bytes) {
  if (has_entries(bytes)) return read_entries(bytes);
  FatbinEntry entry;
  entry.code = is_elf(bytes) ? Code::machine : Code::ptx;
  entry.arch = is_elf(bytes) ? read_cubin_header(ElfFile(bytes)).arch : read_ptx(bytes, false).arch;
  entry.payload = bytes;
  entry.stored_size = bytes.size();
  return {entry};
}

/// Shares the stored bytes out in proportion to the unpacked ones, so that they add up exactly.
std::vector<LedgerLine> lines_of(const ImageMap& map, const StoredImage& image) {
  std::vector<std::array<Size, byte_kinds>> sums(map.owners.size() + 1);
  for (const Span& span : map.spans) {
    sums[std::min<std::size_t>(span.owner, map.owners.size())].at(
        static_cast<std::size_t>(span.kind)) += span.size;
  }
  std::vector<LedgerLine> lines;
  Size unpacked = 0;
  Size stored = 0;
  for (std::size_t owner = 0; owner < sums.size(); ++owner) {
    for (std::size_t kind = 0; kind < byte_kinds; ++kind) {
      const Size size = sums[owner].at(kind);
      if (size == 0) continue;
      unpacked += size;
      const Size so_far = image.share_of(unpacked);
      lines.push_back(
          {owner < map.owners.size() ? static_cast<Index>(owner) : no_owner,
           static_cast<ByteKind>(kind),
           {so_far - stored, size, image.entry.is_compressed() && size != image.unpacked_size()}});
      stored = so_far;
    }
  }
  lines.shrink_to_fit();
  return lines;
}

/// C++ makes every instance of a template with one name the same function, though its code may
/// differ in where it finds its constants. Anything else is a copy only if its bytes are the same.
std::size_t fingerprint_of(const ByteOwner& owner, Code code) {
  const bool is_shared_instance =
      owner.kind != OwnerKind::variable && owner.mangled.starts_with("_Z") &&
      contains(owner.mangled, "EEv") && !owner.mangled.starts_with("_ZL") &&
      !contains(owner.mangled, "_GLOBAL__N");
  if (is_shared_instance && code == Code::machine) return owner.body.size();
  return std::hash<std::string_view>{}(owner.body);
}

/// PTX numbers its labels through the file, so its copies are known by their machine code.
using MachineFingerprints = std::unordered_map<Index, std::size_t>;

void read_image(StoredUnit& unit, StoredImage& image, NameTable& names, MachineFingerprints& known,
                Unpacker& unpacker) {
  const FatbinEntry& entry = image.entry;
  const bool is_machine_code = entry.code == Code::machine;
  image.is_decoded = is_machine_code || entry.code == Code::ptx;
  const std::string_view bytes = image.is_decoded ? unpacker.unpack(entry) : std::string_view{};
  const ImageMap map = map_image(entry, bytes);
  const std::vector<Index> places = names.add(map.owners);
  for (std::size_t i = 0; i < places.size(); ++i) {
    const auto twin = is_machine_code ? known.end() : known.find(places[i]);
    const std::size_t fingerprint =
        twin != known.end() ? twin->second : fingerprint_of(map.owners[i], entry.code);
    if (is_machine_code) known.try_emplace(places[i], fingerprint);
    image.owners.push_back({places[i], map.owners[i].kind, fingerprint});
  }
  image.lines = lines_of(map, image);
  image.has_debug_info = map.has_debug_info;
  for (const Span& span : map.spans) image.line_info += span.line_info ? span.size : 0;
  if (!is_machine_code) return;
  image.toolkit = map.toolkit;
  unit.is_link_result |= unit.may_be_link_result && (map.from_nvlink || entry.name == "lto");
  unit.lacks_link_flag |= toolkit_before(map.toolkit, {13, 0});
}

void read_unit_in_full(StoredUnit& unit, NameTable& names) {
  MachineFingerprints fingerprints;
  Unpacker unpacker;
  Toolkit toolkit;
  for (const bool machine_turn : {true, false}) {
    for (StoredImage& image : unit.images) {
      if ((image.entry.code == Code::machine) != machine_turn) continue;
      image.toolkit = toolkit;
      read_image(unit, image, names, fingerprints, unpacker);
      toolkit = image.toolkit;
    }
  }
}

/// The result of an older link has no PTX, and has either no symbols or those of the link's inputs.
void find_unmarked_link_results(SizeLedger& ledger) {
  const OwnerFiles files(ledger);
  for (StoredUnit& unit : ledger.units) {
    const auto is_ptx_image = [](const StoredImage& image) {
      return image.entry.code == Code::ptx;
    };
    if (!unit.may_be_link_result || !unit.lacks_link_flag || unit.is_link_result ||
        std::ranges::any_of(unit.images, is_ptx_image)) {
      continue;
    }
    const auto& owners = unit.images.front().owners;
    unit.is_link_result =
        owners.empty() || std::ranges::any_of(owners, [&](const LedgerOwner& owner) {
          return files.definer_of(unit, owner) != nullptr;
        });
  }
}

/// nvcc puts `_<hash>_<length>_<file>` into the names of a file's statics, with `_` for each `.`.
std::optional<std::string> source_in(std::string_view mangled) {
  constexpr std::size_t hash_length = 9;
  for (const std::string_view prefix : {"_INTERNAL_", "_GLOBAL__N__", "__nv_static_"}) {
    auto at = mangled.find(prefix);
    if (at == std::string_view::npos) continue;
    at = prefix == "__nv_static_" ? mangled.find("__", at + prefix.size()) + 2 : at + prefix.size();
    const std::string_view rest = mangled.substr(std::min(at + hash_length, mangled.size()));
    const auto digits = rest.find('_');
    const auto length = parse_number(rest.substr(0, digits));
    if (!length || digits == std::string_view::npos || *length >= rest.size() - digits) continue;
    std::string file(rest.substr(digits + 1, *length));
    if (const auto dot = file.rfind('_'); dot != std::string::npos)
      return file.replace(dot, 1, ".");
  }
  return std::nullopt;
}

/// A stripped binary has lost the names of its sources, but the device code may still hold them.
void name_from_contents(StoredUnit& unit, const std::vector<LedgerName>& names) {
  if (unit.is_link_result) {
    unit.file = "(device link)";
    return;
  }
  if (unit.file_is_source || unit.code.embedded_as || !unit.in_linked_file) return;
  for (const StoredImage& image : unit.images) {
    if (image.line_info > 0 && !image.entry.name.empty()) {
      unit.file = trim(image.entry.name);
      return;
    }
    for (const LedgerOwner& owner : image.owners) {
      if (auto source = source_in(names[owner.name].mangled)) {
        unit.file = std::move(*source);
        return;
      }
    }
  }
}

bool holds_device_runtime(const StoredUnit& unit, const std::vector<LedgerName>& names) {
  if (unit.code.source == Location{"cuda_device_runtime.cu"}) return true;
  return unit.code.relocatable && !unit.images.empty() &&
         std::ranges::any_of(unit.images.front().owners, [&](const LedgerOwner& owner) {
           return names[owner.name].mangled == "cudaGetParameterBuffer";
         });
}

}  // namespace

std::string StoredImage::arch_name() const { return to_text(CodeFor{entry.code, entry.arch}); }

Size StoredImage::share_of(Size unpacked) const {
  return static_cast<Size>(
      std::llround(static_cast<double>(unpacked) * static_cast<double>(entry.payload.size()) /
                   static_cast<double>(std::max<Size>(unpacked_size(), 1))));
}

ImageMap map_image(const FatbinEntry& entry, std::string_view unpacked) {
  if (entry.code == Code::machine) return map_cubin(unpacked);
  if (entry.code == Code::ptx) return map_ptx(unpacked);
  ImageMap map;
  map.spans = {{entry.is_compressed() ? plausible_size(entry.unpacked_size) : entry.payload.size(),
                entry.code == Code::tile ? ByteKind::tile : ByteKind::lto}};
  return map;
}

SizeLedger read_ledger(SizeLedger ledger,
                       const std::function<void(std::size_t, std::size_t)>& progress) {
  NameTable names;
  const auto read_unit = [&](StoredUnit& unit) {
    try {
      for (const FatbinEntry& entry : entries_of(unit.code.bytes)) {
        unit.images.emplace_back().entry = entry;
      }
      if (is_fatbin(unit.code.bytes)) {
        for (const UnknownEntry& entry : unknown_entries(unit.code.bytes))
          unit.unknown_bytes += entry.stored_size;
      }
      if (ledger.detail == SizeDetail::full) read_unit_in_full(unit, names);
    } catch (const Error& error) {
      throw error.within(unit.library == unit.file ? unit.file : unit.library + ": " + unit.file);
    }
  };
  if (ledger.detail == SizeDetail::outline) {
    std::ranges::for_each(ledger.units, read_unit);
    return ledger;
  }
  // Largest first, so that no thread is left alone with a large one at the end.
  std::vector<StoredUnit*> order;
  for (StoredUnit& unit : ledger.units) order.push_back(&unit);
  std::ranges::stable_sort(order, std::greater{},
                           [](const StoredUnit* unit) { return unit->code.bytes.size(); });
  std::atomic<std::size_t> done = 0;
  for_each_index(order.size(), [&](std::size_t i) {
    read_unit(*order[i]);
    if (order[i]->mapping) order[i]->mapping->release(order[i]->code.bytes);
    if (progress) progress(++done, order.size());
  });
  ledger.names = std::move(names).take();
  find_unmarked_link_results(ledger);
  for (StoredUnit& unit : ledger.units) {
    name_from_contents(unit, ledger.names);
    unit.prebuilt |= holds_device_runtime(unit, ledger.names);
  }
  return ledger;
}

OwnerFiles::OwnerFiles(const SizeLedger& ledger) {
  for (const StoredUnit& unit : ledger.units) {
    if (!unit.code.relocatable) continue;
    for (const StoredImage& image : unit.images) {
      for (const LedgerOwner& owner : image.owners) {
        definers_.try_emplace({unit.binary, owner.name}, &unit);
      }
    }
  }
}

const StoredUnit* OwnerFiles::definer_of(const StoredUnit& unit, const LedgerOwner& owner) const {
  const auto found = definers_.find({unit.binary, owner.name});
  return found == definers_.end() ? nullptr : found->second;
}

const StoredUnit& OwnerFiles::unit_of(const StoredUnit& unit, const LedgerOwner& owner) const {
  const StoredUnit* definer = unit.is_link_result ? definer_of(unit, owner) : nullptr;
  return *(definer == nullptr ? &unit : definer);
}

}  // namespace cuda_budget
