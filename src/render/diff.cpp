#include <algorithm>

#include "compare/diff.hpp"
#include "explain/changes.hpp"
#include "names/names.hpp"
#include "render/sections.hpp"
#include "render/size_sections.hpp"
#include "stored/json.hpp"

namespace cuda_budget {
namespace {

Section module_section(const ModuleChange& module, const View& view) {
  Section section;
  section.title = formatted("{}{}", module.part.is_own_link() ? "" : to_text(module.part) + " on ",
                            module.arch.name());
  if (module.change != Change::changed) {
    section.title += formatted(" ({})", name_of(module.change));
  }
  if (module.was)
    section.lines.push_back("it was " +
                            (module.was->is_own_link() ? "the device link" : to_text(*module.was)));
  for (const FigureChange& figure : module.figures) {
    std::string line = describe(figure);
    if (figure.before.value && figure.after.value) {
      line += " (" + signed_difference(*figure.before.value, *figure.after.value) + ")";
    }
    section.lines.push_back(std::move(line));
  }
  constexpr auto number = Table::Kind::number;
  section.table.columns = {{"bytes", number}, {"before", number},
                           {"after", number}, {"symbol", Table::Kind::name},
                           {"change"},        {"new in"}};
  std::vector<const SymbolChange*> symbols;
  for (const SymbolChange& symbol : module.symbols) symbols.push_back(&symbol);
  std::ranges::stable_sort(symbols, std::greater{}, [](const SymbolChange* symbol) {
    return std::max(symbol->bytes_after, symbol->bytes_before) -
           std::min(symbol->bytes_after, symbol->bytes_before);
  });
  Size other_before = 0;
  Size other_after = 0;
  for (const SymbolChange* symbol : symbols) {
    if (section.table.rows.size() == view.top) {
      other_before += symbol->bytes_before;
      other_after += symbol->bytes_after;
      continue;
    }
    Words new_sources;
    for (const Location& source : symbol->new_sources) new_sources.push_back(to_text(source));
    section.table.rows.push_back(
        {signed_difference(symbol->bytes_before, symbol->bytes_after), commas(symbol->bytes_before),
         commas(symbol->bytes_after),
         shortened(symbol->name) + (symbol->resource == Resource::gmem ? " (__device__)" : ""),
         describe(*symbol) +
             (symbol->source && new_sources.empty() ? " in " + to_text(*symbol->source) : ""),
         list_some(new_sources, 3)});
  }
  if (symbols.size() > view.top) {
    section.table.rows.push_back(
        {signed_difference(other_before, other_after), commas(other_before), commas(other_after),
         formatted("({})", counted(symbols.size() - view.top, "other symbol")), "", ""});
  }
  return section;
}

std::string_view kernel_verdict(const KernelChange& kernel) {
  if (kernel.change != Change::changed) return name_of(kernel.change);
  if (std::ranges::any_of(kernel.figures, [](const FigureChange& figure) {
        return is_regression(figure) && figure.after != Figure{};
      })) {
    return "grown";
  }
  const bool comparable = std::ranges::any_of(kernel.figures, [](const FigureChange& figure) {
    return figure.before != Figure{} && figure.after != Figure{};
  });
  return comparable ? "improved" : "changed";
}

Section kernel_section(const Diff& diff, const View& view) {
  Section section{
      "Kernels", {}, {{{"change"}, {"arch"}, {"kernel", Table::Kind::name}, {"figures"}}, {}}, {}};
  for (const std::string_view wanted : {"grown", "new", "improved", "changed", "removed"}) {
    std::size_t count = 0;
    for (const KernelChange& kernel : diff.kernels) {
      if (kernel_verdict(kernel) != wanted || ++count > view.top) continue;
      section.table.rows.push_back(
          {std::string(wanted), kernel.arch.name(),
           shortened(kernel.name, 60) + (kernel.was ? ", was " + shortened(*kernel.was, 60) : ""),
           describe(kernel)});
    }
    if (count > view.top) {
      section.table.rows.push_back({std::string(wanted), "",
                                    formatted("({})", counted(count - view.top, "other kernel")),
                                    ""});
    }
  }
  return section;
}

Section other_code_section(const Diff& diff, const View& view) {
  Section section{"Kernels with other machine code, and the same figures",
                  {},
                  {{{"arch"}, {"kernel", Table::Kind::name}}, {}},
                  {}};
  for (std::size_t i = 0; i < std::min(diff.other_code.size(), view.top); ++i)
    section.table.rows.push_back(
        {diff.other_code[i].arch.name(), shortened(diff.other_code[i].name, 80)});
  if (diff.other_code.size() > view.top)
    section.table.rows.push_back(
        {"", formatted("({})", counted(diff.other_code.size() - view.top, "other kernel"))});
  return section;
}

}  // namespace

Sections diff_sections(const Diff& diff, const View& view) {
  Sections sections{{formatted("From {} to {}", to_text(diff.before), diff.after), {}, {}, {}}};
  if (diff.modules.empty() && diff.kernels.empty() && !diff.size) {
    sections.front().lines.emplace_back(diff.other_code.empty() ? "No change."
                                                                : "No figure has changed.");
  } else if (const auto toolkit = toolkit_change(diff)) {
    sections.front().notes.push_back({{}, *toolkit});
  }
  for (std::size_t i = 0; i < std::min(diff.modules.size(), view.top); ++i) {
    sections.push_back(module_section(diff.modules[i], view));
  }
  if (diff.modules.size() > view.top) {
    sections.back().notes.push_back(
        {{}, counted(diff.modules.size() - view.top, "other module") + " changed; see --top."});
  }
  if (!diff.kernels.empty()) sections.push_back(kernel_section(diff, view));
  if (!diff.other_code.empty()) sections.push_back(other_code_section(diff, view));
  if (diff.size) sections.push_back(size_change_section(*diff.size, view));
  return sections;
}

}  // namespace cuda_budget
