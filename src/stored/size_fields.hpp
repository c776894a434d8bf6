// The field names of a report's `size`, and the names of its enumerators. stored/fields.hpp says
// how these lists work.
#pragma once

#include <string_view>

#include "model/device_size.hpp"
#include "model/size_history.hpp"
#include "stored/fields.hpp"

namespace cuda_budget {

// clang-format off
constexpr std::string_view name_of(ByteKind value) {
  switch (value) {
    case ByteKind::machine_code: return "machine code";
    case ByteKind::capmerc: return "capmerc sections";
    case ByteKind::ptx: return "PTX";
    case ByteKind::lto: return "LTO IR";
    case ByteKind::tile: return "Tile IR";
    case ByteKind::debug: return "debug and line tables";
    case ByteKind::constants: return "constants";
    case ByteKind::data: return "initialised data";
    case ByteKind::symbols: return "symbols";
    case ByteKind::attributes: return "attributes and relocations";
    case ByteKind::headers: return "headers";
    case ByteKind::link_inputs: return "link inputs";
    case ByteKind::unknown: return "unknown formats";
  }
  return {};
}

constexpr std::string_view name_of(OwnerKind value) {
  switch (value) {
    case OwnerKind::none: return "none";
    case OwnerKind::kernel: return "kernel";
    case OwnerKind::function: return "function";
    case OwnerKind::variable: return "variable";
  }
  return {};
}

constexpr std::string_view name_of(SavingKind value) {
  switch (value) {
    case SavingKind::compress: return "compress";
    case SavingKind::compress_harder: return "compress-harder";
    case SavingKind::drop_arch: return "drop-arch";
    case SavingKind::drop_ptx: return "drop-ptx";
    case SavingKind::drop_line_info: return "drop-lineinfo";
    case SavingKind::drop_debug: return "drop-debug";
    case SavingKind::kernel_copies: return "kernel-copies";
    case SavingKind::table_copies: return "table-copies";
  }
  return {};
}

constexpr std::string_view name_of(SavingBasis value) {
  switch (value) {
    case SavingBasis::counted: return "counted";
    case SavingBasis::compressed: return "compressed";
    case SavingBasis::sampled: return "sampled";
    case SavingBasis::compiled: return "compiled";
    case SavingBasis::estimated: return "estimated";
    case SavingBasis::not_tried: return "not tried";
  }
  return {};
}

constexpr std::string_view name_of(SizeView value) {
  switch (value) {
    case SizeView::arch: return "architecture";
    case SizeView::file: return "file";
    case SizeView::kernel: return "kernel";
    case SizeView::kind: return "kind";
  }
  return {};
}
// clang-format on

namespace stored {

template <>
inline constexpr bool spread<DeviceSize> = true;
template <>
inline constexpr bool spread<SizeDiff> = true;

void fields(auto& v, Is<Bytes> auto& x) {
  v("stored", x.stored);
  v("unpacked", x.unpacked);
  v.sparse("estimated", x.estimated);
}

void fields(auto& v, Is<SizeRow> auto& x) {
  v("name", x.name);
  fields(v, x.bytes);
  v.sparse("library", x.library);
  v.sparse("what", x.what);
  v.sparse("count", x.count);
}

void fields(auto& v, Is<SizeSymbol> auto& x) {
  v("name", x.name);
  v.sparse("signature", x.signature);
  v.sparse("mangled", x.mangled);
  v("row", x.row);
  fields(v, x.bytes);
}

void fields(auto& v, Is<SizeCell> auto& x) {
  v("arch", x.arch);
  v("file", x.file);
  v("symbol", x.symbol);
  fields(v, x.bytes);
}

void fields(auto& v, Is<CopiedSymbol> auto& x) {
  v("name", x.name);
  v("what", x.what);
  v("count", x.count);
  v("files", x.files);
  v("archs", x.archs);
  v("saves", x.saves);
}

void fields(auto& v, Is<Saving> auto& x) {
  v("kind", x.kind);
  v.sparse("arch", x.arch);
  v("saves", x.saves);
  v("basis", x.basis);
  v("change", x.change);
  v("cost", x.cost);
}

void fields(auto& v, Is<DeviceSize> auto& x) {
  fields(v, x.total);
  v("file_bytes", x.file_bytes);
  v.sparse("package_bytes", x.package_bytes);
  v.sparse("packed_bytes", x.packed_bytes);
  v.sparse("of_failed_link", x.of_failed_link);
  v("by_arch", x.by_arch);
  v("by_section", x.by_section);
  v("by_file", x.by_file);
  v("by_library", x.by_library);
  v("by_kernel", x.by_kernel);
  v("by_kind", x.by_kind);
  v("copies", x.copies);
  v("savings", x.savings);
  v("symbols", x.symbols);
  v("cells", x.cells);
}

void fields(auto& v, Is<SizeChange> auto& x) {
  v("by", x.view);
  v("name", x.name);
  v("before", x.before);
  v("after", x.after);
}

void fields(auto& v, Is<SizeDiff> auto& x) {
  v("before", x.before);
  v("after", x.after);
  v.sparse("since_last_pass", x.since_last_pass);
  v("rows", x.rows);
}

}  // namespace stored
}  // namespace cuda_budget
