// Where the bytes of a file's device code go. docs/size.md describes each field for users.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/image.hpp"
#include "support/text.hpp"

namespace cuda_budget {

/// What a byte is for.
enum class ByteKind : std::uint8_t {
  machine_code,
  capmerc,  ///< The `.nv.capmerc` section that each function has from sm_100 on.
  ptx,
  lto,
  tile,
  debug,
  constants,
  data,
  symbols,
  attributes,
  headers,
  link_inputs,  ///< Relocatable code that a linked file keeps beside the result of its link.
  unknown,
};

/// What a run of bytes belongs to. `none` is for the bytes that a whole image shares.
enum class OwnerKind : std::uint8_t { none, kernel, function, variable };

struct Bytes {
  Size stored = 0;    ///< What they take in the file.
  Size unpacked = 0;  ///< What they take once every image is decompressed.
  /// An image is compressed as a whole, so `stored` is only estimated for a part of one.
  bool estimated = false;

  Bytes& operator+=(const Bytes& more) {
    stored += more.stored;
    unpacked += more.unpacked;
    estimated |= more.estimated;
    return *this;
  }
};

/// One row of a view.
struct SizeRow {
  std::string name;
  Bytes bytes;
  std::optional<std::string> library = std::nullopt;  ///< This is set only for a source file.
  OwnerKind what = OwnerKind::none;
  /// For an architecture, its kernels. For a template, the instances that are folded into the row.
  Size count = 0;
};

/// One kernel, function or variable, summed over all files and architectures.
struct SizeSymbol {
  std::string name;
  std::string signature;
  std::string mangled;
  Size row = 0;  ///< Its row in `by_kernel`.
  Bytes bytes;
};

/// The bytes of one symbol in one file for one architecture. Each field is a place in a view.
struct SizeCell {
  Size arch = 0;
  Size file = 0;
  Size symbol = 0;
  Bytes bytes;
};

/// A kernel or table that was compiled into several files.
struct CopiedSymbol {
  std::string name;
  OwnerKind what = OwnerKind::kernel;
  Size count = 0;  ///< How many units hold it. Embedded ones may go by one name in `files`.
  Words files;
  Words archs;
  Bytes saves;  ///< What would go if only the first file kept it.
};

enum class SavingKind : std::uint8_t {
  compress,
  compress_harder,
  drop_arch,
  drop_ptx,
  drop_line_info,
  drop_debug,
  kernel_copies,
  table_copies,
};

/// How the figure of a saving was found.
enum class SavingBasis : std::uint8_t {
  counted,
  compressed,
  sampled,
  compiled,
  estimated,
  not_tried
};

/// One change that makes the file smaller. Savings overlap, so they do not add up.
struct Saving {
  SavingKind kind = SavingKind::compress;
  std::optional<Arch> arch;
  std::optional<Size> saves;
  SavingBasis basis = SavingBasis::counted;
  std::string change;
  std::string cost;
};

/// How much is worked out. An outline reads only the headers of fatbins, and so costs next to
/// nothing. It has the totals, `by_arch` and `by_section`.
enum class SizeDetail : std::uint8_t { none, outline, full };

/// Each view that is not empty adds up to `total`, and has its largest row first.
struct DeviceSize {
  Bytes total;
  Size file_bytes = 0;  ///< The size of the files that hold the code, with their host code.
  /// For packages: their size as they are, and an estimate of the part that is this code.
  Size package_bytes = 0;
  Size packed_bytes = 0;
  std::vector<SizeRow> by_arch;
  std::vector<SizeRow> by_section;
  std::vector<SizeRow> by_file;
  std::vector<SizeRow> by_library;
  std::vector<SizeRow> by_kernel;
  std::vector<SizeRow> by_kind;
  std::vector<SizeSymbol> symbols;
  std::vector<SizeCell> cells;
  std::vector<CopiedSymbol> copies;
  std::vector<Saving> savings;
  /// The figures are of the inputs of a host link that failed because an address was out of reach.
  bool of_failed_link = false;

  /// Whether only the totals, `by_arch` and `by_section` were worked out.
  [[nodiscard]] bool is_outline() const { return total.stored > 0 && by_kind.empty(); }
};

}  // namespace cuda_budget
