#include "size/views.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

#include "size/copies.hpp"
#include "stored/size_fields.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// Sorts the largest first, and returns the new place of each old one. `tie` orders equal ones.
template <class Row, class Tie>
std::vector<Size> sort_by_size(std::vector<Row>& rows, Tie tie) {
  std::vector<Size> order(rows.size());
  std::iota(order.begin(), order.end(), Size{0});
  std::ranges::sort(order, [&](Size a, Size b) {
    const Size left = rows[a].bytes.stored;
    const Size right = rows[b].bytes.stored;
    return left != right ? left > right : tie(rows[a]) < tie(rows[b]);
  });
  std::vector<Size> places(rows.size());
  std::vector<Row> sorted;
  for (const Size old : order) {
    places[old] = sorted.size();
    sorted.push_back(std::move(rows[old]));
  }
  rows = std::move(sorted);
  return places;
}

class ViewBuilder {
 public:
  /// Returns the place of the row that is named as `like` is, and makes it if there is none.
  Size place(const SizeRow& like) {
    const auto [found, is_new] =
        places_.try_emplace({like.name, like.library, like.what}, rows.size());
    if (is_new) rows.push_back({like.name, {}, like.library, like.what});
    return found->second;
  }
  SizeRow& row(const SizeRow& like) { return rows[place(like)]; }
  SizeRow& row(std::string_view name) { return row({std::string(name), {}}); }

  /// Moves the rows to `view`, and returns the new place of each.
  std::vector<Size> finish(std::vector<SizeRow>& view) {
    view = std::move(rows);
    return sort_by_size(view, [](const SizeRow& x) { return std::tie(x.name, x.library, x.what); });
  }

  std::vector<SizeRow> rows;

 private:
  std::map<std::tuple<std::string, std::optional<std::string>, OwnerKind>, Size> places_;
};

/// Gathers the views, with the symbols and cells that refer to their rows.
struct SizeBuilder {
  ViewBuilder archs, sections, files, templates, kinds;
  DeviceSize size;
  std::map<std::tuple<std::string, std::string, OwnerKind>, Size> symbol_places;
  std::map<std::tuple<Size, Size, Size>, Bytes> cells;

  Size place_of(const ReadableName& name, const std::string& mangled, OwnerKind what) {
    const auto [found, is_new] =
        symbol_places.try_emplace({name.name, name.signature, what}, size.symbols.size());
    if (is_new) {
      const Size row = templates.place({without_template_arguments(name.name), {}, {}, what});
      if (what != OwnerKind::none) ++templates.rows[row].count;
      size.symbols.push_back({name.name, name.signature, mangled, row, {}});
    }
    return found->second;
  }

  DeviceSize finish() && {
    for (const auto& [key, bytes] : cells) size.symbols[std::get<2>(key)].bytes += bytes;
    for (const SizeSymbol& symbol : size.symbols) templates.rows[symbol.row].bytes += symbol.bytes;
    ViewBuilder libraries;
    for (const SizeRow& file : files.rows) {
      libraries.row(file.library.value_or(file.name)).bytes += file.bytes;
    }
    libraries.finish(size.by_library);
    sections.finish(size.by_section);
    kinds.finish(size.by_kind);
    const auto arch_places = archs.finish(size.by_arch);
    const auto file_places = files.finish(size.by_file);
    const auto row_places = templates.finish(size.by_kernel);
    for (SizeSymbol& symbol : size.symbols) symbol.row = row_places[symbol.row];
    const auto places = sort_by_size(
        size.symbols, [](const SizeSymbol& x) { return std::tie(x.name, x.signature, x.row); });
    for (const auto& [key, bytes] : cells) {
      const auto [arch, file, symbol] = key;
      size.cells.push_back({arch_places[arch], file_places[file], places[symbol], bytes});
    }
    std::ranges::sort(size.cells, {},
                      [](const SizeCell& x) { return std::tie(x.arch, x.file, x.symbol); });
    return std::move(size);
  }
};

/// Whole images are exact, and so is whatever is made of whole images.
Bytes exact(Size stored, Size unpacked) { return {stored, unpacked, false}; }

class LedgerSummer {
 public:
  LedgerSummer(const SizeLedger& ledger, const SizeFilter& filter)
      : ledger_(&ledger),
        filter_(&filter),
        full_(ledger.detail == SizeDetail::full),
        owner_files_(ledger),
        symbol_of_name_(ledger.names.size()) {}

  DeviceSize sum() && {
    for (const StoredUnit& unit : ledger_->units) {
      Size headers = unit.code.bytes.size() - unit.unknown_bytes;
      for (const StoredImage& image : unit.images) {
        headers -= image.entry.stored_size;
        if (!filter_->covers_image || filter_->covers_image(image.entry)) add_image(unit, image);
      }
      add_beside_images(unit, headers, ByteKind::headers);
      add_beside_images(unit, unit.unknown_bytes, ByteKind::unknown);
    }
    StoredUnit padding;
    padding.file = padding.library = "(padding)";
    padding.section = "(padding)";
    add_beside_images(padding, ledger_->padding, ByteKind::headers);
    for (const auto& [arch, symbol] : kernels_seen_) ++out_.archs.rows[arch].count;
    out_.size.file_bytes = ledger_->file_bytes;
    return std::move(out_).finish();
  }

 private:
  static std::string_view section_of(const StoredUnit& unit) {
    return unit.section.empty() ? "(whole file)" : unit.section;
  }
  static ByteKind kind_in(const StoredUnit& unit, ByteKind kind) {
    return unit.in_linked_file && unit.code.relocatable ? ByteKind::link_inputs : kind;
  }

  Size file_of(const StoredUnit& unit) {
    const auto [found, is_new] = file_of_unit_.try_emplace(&unit);
    if (is_new) found->second = out_.files.place({unit.file, {}, unit.library});
    return found->second;
  }

  /// Bytes that belong to no symbol stand under the name of their kind.
  Size symbol_for(ByteKind kind) {
    const auto [found, is_new] = symbol_of_kind_.try_emplace(kind);
    if (is_new) {
      found->second = out_.place_of({formatted("({})", name_of(kind)), ""}, "", OwnerKind::none);
    }
    return found->second;
  }

  Size symbol_for(const LedgerOwner& owner) {
    std::optional<Size>& symbol = symbol_of_name_[owner.name];
    const LedgerName& name = ledger_->names[owner.name];
    if (!symbol) symbol = out_.place_of(name.readable, name.mangled, owner.kind);
    return *symbol;
  }

  void add_whole(const StoredUnit& unit, Size arch, const Bytes& bytes) {
    out_.size.total += bytes;
    out_.archs.rows[arch].bytes += bytes;
    out_.sections.row(section_of(unit)).bytes += bytes;
  }

  void add_unowned(const StoredUnit& unit, Size arch, Size size, ByteKind kind) {
    if (size == 0 || filter_->covers_kernel) return;
    const Bytes bytes = exact(size, size);
    add_whole(unit, arch, bytes);
    if (!full_) return;
    out_.kinds.row(name_of(kind_in(unit, kind))).bytes += bytes;
    out_.files.rows[file_of(unit)].bytes += bytes;
    out_.cells[{arch, file_of(unit), symbol_for(kind)}] += bytes;
  }

  void add_beside_images(const StoredUnit& unit, Size size, ByteKind kind) {
    if (size == 0 || filter_->covers_image || filter_->covers_kernel) return;
    const char* name = kind == ByteKind::headers ? "(fatbin headers)" : "(unknown formats)";
    add_unowned(unit, out_.archs.place({name, {}}), size, kind);
  }

  void add_image(const StoredUnit& unit, const StoredImage& image) {
    const Size arch = out_.archs.place({image.arch_name(), {}});
    const Size payload = image.entry.payload.size();
    add_unowned(unit, arch, image.entry.stored_size - payload, ByteKind::headers);
    if (!filter_->covers_kernel) add_whole(unit, arch, exact(payload, image.unpacked_size()));
    std::map<ByteKind, Bytes> kinds;
    std::map<Size, Bytes> files;
    for (const LedgerLine& line : image.lines) {
      const LedgerOwner* owner = line.owner == no_owner ? nullptr : &image.owners[line.owner];
      if (filter_->covers_kernel) {
        if (owner == nullptr || !filter_->covers_kernel(ledger_->names[owner->name].readable.name))
          continue;
        add_whole(unit, arch, line.bytes);
      }
      const Size file = file_of(owner != nullptr ? owner_files_.unit_of(unit, *owner) : unit);
      const Size symbol = owner != nullptr ? symbol_for(*owner) : symbol_for(line.kind);
      if (owner != nullptr && owner->kind == OwnerKind::kernel) kernels_seen_.emplace(arch, symbol);
      kinds[kind_in(unit, line.kind)] += line.bytes;
      files[file] += line.bytes;
      out_.cells[{arch, file, symbol}] += line.bytes;
    }
    const auto settled = [&](Bytes bytes) {
      bytes.estimated &= bytes.unpacked != image.unpacked_size();
      return bytes;
    };
    for (const auto& [kind, bytes] : kinds) out_.kinds.row(name_of(kind)).bytes += settled(bytes);
    for (const auto& [file, bytes] : files) out_.files.rows[file].bytes += settled(bytes);
  }

  const SizeLedger* ledger_;
  const SizeFilter* filter_;
  bool full_;
  OwnerFiles owner_files_;
  SizeBuilder out_;
  std::vector<std::optional<Size>> symbol_of_name_;
  std::map<ByteKind, Size> symbol_of_kind_;
  std::map<const StoredUnit*, Size> file_of_unit_;
  std::set<std::pair<Size, Size>> kernels_seen_;
};

/// A saved report may have been edited.
void check_places(const DeviceSize& size) {
  const auto has_row = [&](const SizeSymbol& symbol) { return symbol.row < size.by_kernel.size(); };
  const auto has_rows = [&](const SizeCell& cell) {
    return cell.arch < size.by_arch.size() && cell.file < size.by_file.size() &&
           cell.symbol < size.symbols.size();
  };
  if (!std::ranges::all_of(size.symbols, has_row) || !std::ranges::all_of(size.cells, has_rows)) {
    fail("damaged: a report's sizes refer to rows that it lacks");
  }
}

}  // namespace

DeviceSize size_of(const SizeLedger& ledger, const SizeFilter& filter) {
  DeviceSize size = LedgerSummer(ledger, filter).sum();
  size.copies = find_copies(ledger, filter).rows;
  return size;
}

DeviceSize sum_of(const std::vector<const DeviceSize*>& sizes) {
  const bool any_outline = std::ranges::any_of(sizes, &DeviceSize::is_outline);
  SizeBuilder out;
  const auto add_view = [](ViewBuilder& sum, const std::vector<SizeRow>& view) {
    for (const SizeRow& row : view) {
      sum.row(row).bytes += row.bytes;
      sum.row(row).count += row.count;
    }
  };
  for (const DeviceSize* size : sizes) {
    check_places(*size);
    out.size.total += size->total;
    out.size.file_bytes += size->file_bytes;
    add_view(out.archs, size->by_arch);
    add_view(out.sections, size->by_section);
    if (any_outline) continue;
    add_view(out.files, size->by_file);
    add_view(out.kinds, size->by_kind);
    append(out.size.copies, size->copies);
    for (const SizeCell& cell : size->cells) {
      const SizeSymbol& symbol = size->symbols.at(cell.symbol);
      out.cells[{out.archs.place(size->by_arch.at(cell.arch)),
                 out.files.place(size->by_file.at(cell.file)),
                 out.place_of({symbol.name, symbol.signature}, symbol.mangled,
                              size->by_kernel.at(symbol.row).what)}] += cell.bytes;
    }
  }
  return std::move(out).finish();
}

}  // namespace cuda_budget
