// The ledger lists every stored byte of device code once: by unit, then image, then owner and kind.
// The views, the copies and the savings are all worked out from it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "binary/device/fatbin.hpp"
#include "binary/device/image_map.hpp"
#include "binary/device_object.hpp"
#include "compiler/invocation.hpp"
#include "model/device_size.hpp"
#include "names/names.hpp"

namespace cuda_budget {

/// The bytes of one kind that one owner has in an image.
struct LedgerLine {
  Index owner = no_owner;
  ByteKind kind = ByteKind::headers;
  Bytes bytes;
};

struct LedgerOwner {
  Index name = 0;  ///< Its place in SizeLedger::names.
  OwnerKind kind = OwnerKind::function;
  /// Two owners of one name are copies of each other if this is equal too.
  std::size_t fingerprint = 0;
};

struct StoredImage {
  FatbinEntry entry;  ///< A bare cubin or PTX text is given one that has no header.
  Toolkit toolkit;
  bool is_decoded = false;  ///< It is machine code or PTX, and was read.
  bool has_debug_info = false;
  Size line_info = 0;  ///< The unpacked bytes that are there only for `-lineinfo` or `-G`.
  std::vector<LedgerOwner> owners;  ///< They are in the order of the image's map.
  std::vector<LedgerLine> lines;    ///< They add up to the payload. An outline has none.

  /// Gives `sm_90`, `compute_90` or `lto_90`.
  [[nodiscard]] std::string arch_name() const;
  /// Returns the stored bytes that fall to so many unpacked ones, in proportion.
  [[nodiscard]] Size share_of(Size unpacked) const;
  [[nodiscard]] Size unpacked_size() const {
    return entry.is_compressed() ? entry.unpacked_size : entry.payload.size();
  }
};

/// One fatbin, or one bare cubin or PTX text.
struct StoredUnit {
  std::shared_ptr<const MappedFile> mapping;  ///< It keeps `code` readable.
  DeviceCode code;
  std::string_view section;  ///< It is empty where the whole file is device code.
  std::string file;          ///< The name of its source, or else whatever tells it apart.
  bool file_is_source = false;
  std::string library;
  /// Units have the same number if they end up in one binary, where one copy could serve them all.
  Index binary = 0;
  bool in_linked_file = false;
  bool may_be_link_result = false;
  /// A change to the project would not reach it, as with NVIDIA's code.
  bool prebuilt = false;
  std::optional<Compile> compile;

  /// These are set by read_ledger().
  std::vector<StoredImage> images;
  Size unknown_bytes = 0;  ///< The entries whose kind is not known have no image.
  bool is_link_result = false;
  /// Its cubins are from before CUDA 13, so they do not say who made them.
  bool lacks_link_flag = false;
};

struct LedgerName {
  std::string mangled;
  ReadableName readable;
};

struct SizeLedger {
  std::vector<StoredUnit> units;
  Size padding = 0;
  Size file_bytes = 0;
  SizeDetail detail = SizeDetail::outline;
  std::vector<LedgerName> names;
};

/// Reads the images of a ledger that so far only lists its units. It throws if one is damaged.
SizeLedger read_ledger(SizeLedger ledger,
                       const std::function<void(std::size_t, std::size_t)>& progress = {});

/// Returns the map of an image that `unpacked` holds. Formats that cannot be read are one span.
ImageMap map_image(const FatbinEntry& entry, std::string_view unpacked);

/// Tells which source file each owner of an image came from. A device link's result holds the code
/// of many, and its inputs say which defines what.
class OwnerFiles {
 public:
  explicit OwnerFiles(const SizeLedger& ledger);
  /// Returns the link input beside `unit` that defines the owner, or null.
  [[nodiscard]] const StoredUnit* definer_of(const StoredUnit& unit,
                                             const LedgerOwner& owner) const;
  [[nodiscard]] const StoredUnit& unit_of(const StoredUnit& unit, const LedgerOwner& owner) const;

 private:
  std::map<std::pair<Index, Index>, const StoredUnit*> definers_;  ///< By binary and name.
};

}  // namespace cuda_budget
