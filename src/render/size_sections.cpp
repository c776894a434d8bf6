#include "render/size_sections.hpp"

#include <algorithm>
#include <cmath>

#include "explain/changes.hpp"
#include "explain/size_finding.hpp"
#include "names/names.hpp"
#include "stored/enum_names.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

constexpr auto number_column = Table::Kind::number;

class SizeTables {
 public:
  SizeTables(const DeviceSize& size, const View& view, const SizeStyle& style)
      : size_(&size), top_(view.top), style_(style) {}

  /// `cells` gives what follows a row's figures. Its name comes last.
  template <class Row, class Cells>
  [[nodiscard]] Section section(std::string title, const std::vector<Row>& rows,
                                std::vector<Table::Column> columns, std::size_t most,
                                Cells cells) const {
    Section section{std::move(title), {}, {}, {}};
    section.table.columns = {
        {"stored", number_column}, {"share", number_column}, {"unpacked", number_column}};
    append(section.table.columns, std::move(columns));
    std::vector<const Row*> ranked;
    for (const Row& row : rows) ranked.push_back(&row);
    if (style_.by_unpacked) {
      std::ranges::stable_sort(ranked, std::greater{},
                               [](const Row* row) { return row->bytes.unpacked; });
    }
    Bytes rest;
    for (const Row* row : ranked) {
      if (section.table.rows.size() == most) {
        rest += row->bytes;
      } else {
        append(section.table.rows.emplace_back(figures(row->bytes)), cells(*row));
      }
    }
    if (rows.size() > most) {
      Words& last = section.table.rows.emplace_back(figures(rest));
      last.resize(section.table.columns.size());
      last.back() = formatted("({}; see --top)", counted(rows.size() - most, "other"));
    }
    return section;
  }

  [[nodiscard]] Section named(const std::string& noun, const std::vector<SizeRow>& rows,
                              std::size_t most) const {
    return section("By " + noun, rows, {{noun}}, most,
                   [](const SizeRow& row) { return Words{row.name}; });
  }

  [[nodiscard]] Section archs() const {
    return section(
        "By architecture", size_->by_arch, {{"kernels", number_column}, {"architecture"}},
        size_->by_arch.size(),
        [](const SizeRow& row) { return Words{row.count > 0 ? commas(row.count) : "", row.name}; });
  }

  [[nodiscard]] Section files() const {
    const bool several = size_->by_library.size() > 1;
    return section("By file", size_->by_file, {{"library"}, {"file"}}, top_,
                   [&](const SizeRow& row) {
                     return Words{several ? row.library.value_or("") : "", row.name};
                   });
  }

  [[nodiscard]] Section templates() const {
    return section("By kernel, with the instances of a template together", size_->by_kernel,
                   {{"instances", number_column}, {"kind"}, {"name", Table::Kind::name}}, top_,
                   [&](const SizeRow& row) {
                     return Words{row.count > 1 ? commas(row.count) : "",
                                  row.what == OwnerKind::none ? "" : std::string(name_of(row.what)),
                                  fitted(row.name)};
                   });
  }

  [[nodiscard]] Section instances() const {
    return section(
        "By instance", size_->symbols, {{"name", Table::Kind::name}}, top_,
        [&](const SizeSymbol& symbol) {
          if (style_.mangled && !symbol.mangled.empty()) return Words{symbol.mangled};
          return Words{style_.full_names ? symbol.name + symbol.signature : fitted(symbol.name)};
        });
  }

  [[nodiscard]] Section copies() const {
    Section section{"Copies, and what keeping only one would save", {}, {}, {}};
    section.table.columns = {{"stored", number_column},
                             {"unpacked", number_column},
                             {"copies", number_column},
                             {"name", Table::Kind::name},
                             {"files"}};
    Bytes rest;
    for (const CopiedSymbol& row : size_->copies) {
      if (section.table.rows.size() == top_) {
        rest += row.saves;
        continue;
      }
      section.table.rows.push_back(
          {stored_text(row.saves), commas(row.saves.unpacked), commas(row.count), fitted(row.name),
           list_some(row.files, style_.full_names ? row.files.size() : 3)});
    }
    if (size_->copies.size() > top_) {
      section.table.rows.push_back(
          {stored_text(rest), commas(rest.unpacked), "",
           formatted("({}; see --top)", counted(size_->copies.size() - top_, "other")), ""});
    }
    return section;
  }

 private:
  [[nodiscard]] Words figures(const Bytes& bytes) const {
    const double share = 100 * static_cast<double>(bytes.stored) /
                         static_cast<double>(std::max<Size>(size_->total.stored, 1));
    return {stored_text(bytes), formatted("{:.1f}%", share), commas(bytes.unpacked)};
  }

  [[nodiscard]] std::string fitted(const std::string& name) const {
    return style_.full_names ? name : shortened(name, 60);
  }

  const DeviceSize* size_;
  std::size_t top_;
  SizeStyle style_;
};

Section total_section(const std::string& target, const DeviceSize& size) {
  const Bytes& total = size.total;
  Section section{"Device code of " + target, {}, {}, {}};
  section.lines.push_back(
      formatted("{} bytes stored; {} unpacked", stored_text(total), commas(total.unpacked)));
  if (size.file_bytes > total.stored) {
    section.lines.push_back(formatted("{} in all, of which {} are not this code",
                                      counted(size.file_bytes, "byte"),
                                      commas(size.file_bytes - total.stored)));
  }
  if (size.package_bytes > 0) {
    section.lines.push_back(formatted("compressed, it takes about {} of the package's {}",
                                      commas(size.packed_bytes),
                                      counted(size.package_bytes, "byte")));
  }
  if (std::ranges::any_of(size.by_kernel, [](const SizeRow& row) { return row.bytes.estimated; })) {
    section.lines.emplace_back(
        "~ marks an estimate: a compressed image is shared out in proportion to its unpacked "
        "bytes.");
  }
  if (size.is_outline()) {
    section.notes.push_back(
        {{},
         "this report holds only the totals, since its target has no FATBIN rule. "
         "Give the binary or the build folder to see more."});
  }
  return section;
}

Section savings_section(const DeviceSize& size) {
  Section section{"Savings, which overlap and so do not add up", {}, {}, {}};
  for (const Saving& saving : size.savings) {
    section.lines.push_back(
        formatted("{}: {}.", saving.change, saving_text(saving, size.total.stored)));
    section.lines.push_back("  " + saving.cost);
  }
  return section;
}

}  // namespace

Sections size_sections(const std::string& target, const DeviceSize& size, const View& view,
                       const SizeStyle& style) {
  const SizeTables tables(size, view, style);
  Sections sections{total_section(target, size), tables.archs()};
  if (size.by_section.size() > 1)
    sections.push_back(tables.named("section", size.by_section, view.top));
  if (size.is_outline()) return sections;
  sections.push_back(tables.named("kind", size.by_kind, size.by_kind.size()));
  if (size.by_library.size() > 1)
    sections.push_back(tables.named("library", size.by_library, view.top));
  sections.push_back(tables.files());
  sections.push_back(tables.templates());
  const auto is_instance = [&](const SizeSymbol& symbol) { return contains(symbol.name, "<"); };
  if (style.mangled || style.full_names || size.symbols.size() > size.by_kernel.size() ||
      std::ranges::any_of(size.symbols, is_instance)) {
    sections.push_back(tables.instances());
  }
  if (!size.copies.empty()) sections.push_back(tables.copies());
  if (!size.savings.empty()) sections.push_back(savings_section(size));
  return sections;
}

Section size_change_section(const SizeDiff& diff, const View& view) {
  Section section{
      diff.since_last_pass ? "Device code, since the last passing build" : "Device code",
      {},
      {},
      {}};
  section.lines.push_back(formatted("{} to {} bytes stored ({})", commas(diff.before),
                                    commas(diff.after),
                                    signed_difference(diff.before, diff.after)));
  section.table.columns = {{"bytes", number_column},
                           {"before", number_column},
                           {"after", number_column},
                           {"by"},
                           {"name", Table::Kind::name}};
  const auto side = [](const std::optional<Size>& bytes) {
    return bytes ? commas(*bytes) : "none";
  };
  for (const SizeView by : {SizeView::kernel, SizeView::file, SizeView::arch, SizeView::kind}) {
    std::vector<const SizeChange*> rows;
    for (const SizeChange& row : diff.rows) {
      if (row.view == by) rows.push_back(&row);
    }
    std::ranges::stable_sort(rows, std::greater{},
                             [](const SizeChange* row) { return std::abs(row->growth()); });
    const std::string title(name_of(by));
    for (std::size_t i = 0; i < std::min(rows.size(), view.top); ++i) {
      const SizeChange& row = *rows[i];
      section.table.rows.push_back(
          {signed_difference(row.before.value_or(0), row.after.value_or(0)), side(row.before),
           side(row.after), title, shortened(row.name, 60)});
    }
    if (rows.size() > view.top) {
      section.table.rows.push_back(
          {"", "", "", title,
           formatted("({}; see --top)", counted(rows.size() - view.top, "other"))});
    }
  }
  return section;
}

}  // namespace cuda_budget
