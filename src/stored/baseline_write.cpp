#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "names/stable_names.hpp"
#include "stored/baseline_entries.hpp"
#include "stored/baseline_file.hpp"
#include "stored/size_fields.hpp"
#include "stored/spelling.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

std::string ascii_string(std::string_view text) {
  return Json(text).dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

std::string figure_json(const Figure& figure) {
  if (figure.value) return std::to_string(*figure.value);
  return figure.unbounded ? "\"unbounded\"" : "null";
}

std::string archs_json(const std::vector<Arch>& archs) {
  Words names;
  for (const Arch& arch : archs) names.push_back(ascii_string(arch.name()));
  return "[" + join(names, ", ") + "]";
}

std::string sources_member(const std::vector<Location>& sources) {
  Words names;
  for (const Location& source : sources) names.push_back(ascii_string(to_text(source)));
  return names.empty() ? "" : "\"sources\": [" + join(names, ", ") + "], ";
}

std::string flags_member(const std::map<Location, Words>& flags) {
  Words members;
  for (const auto& [source, own] : flags) {
    Words texts;
    for (const std::string& flag : own) texts.push_back(ascii_string(flag));
    members.push_back(formatted(
        "{}: [{}]", ascii_string(source.file.empty() ? "*" : to_text(source)), join(texts, ", ")));
  }
  return members.empty() ? "" : "\"flags\": {" + join(members, ", ") + "}, ";
}

std::string size_entries(const SizeSnapshot& size) {
  std::string text = formatted("  {{\"fatbin\": {}}},\n", size.stored);
  for (const SizeEntry& row : size.rows) {
    text += formatted("    {{\"by\": \"{}\", \"name\": {}, \"stored\": {}, \"unpacked\": {}}},\n",
                      name_of(row.view), ascii_string(row.name), row.stored, row.unpacked);
  }
  return text;
}

/// One field of an entry on one architecture.
struct Cell {
  std::string key;
  std::string value;
  bool implied = false;
};
using Cells = std::vector<Cell>;

Cells cells_of(const PerResource<Figure>& figures, bool of_kernel,
               const Snapshot::Launch& launch = {}) {
  Cells cells;
  for (const ResourceInfo& resource : resources()) {
    if (!resource.has_figure() || resource.per_kernel() != of_kernel) continue;
    cells.push_back({baseline_key(resource), figure_json(figures[resource.id]),
                     figures[resource.id] == implied_figure(resource, launch)});
  }
  return cells;
}

Cells cells_of(const Snapshot::Kernel& kernel) {
  const Snapshot::Launch launch = kernel.launch.value_or(Snapshot::Launch{});
  Cells cells = cells_of(kernel.figures, true, launch);
  // No GPU has fewer barriers than it has room for blocks, so the first never limits occupancy.
  cells.push_back({"barriers", std::to_string(launch.barriers), launch.barriers <= 1});
  cells.push_back({"launch_bound", figure_json({launch.launch_bound}), !launch.launch_bound});
  cells.push_back(
      {"required_threads", figure_json({launch.required_threads}), !launch.required_threads});
  cells.push_back({"mark", ascii_string(kernel.code_checksum), kernel.code_checksum.empty()});
  cells.push_back({"digest", std::to_string(kernel.code_digest), kernel.code_digest == 0});
  return cells;
}

/// Names an entry, and gives its place in the file.
struct EntryKey {
  enum class Kind : std::uint8_t { module, symbol, kernel };
  std::string module;
  std::optional<Location> source;  ///< This has no value where the module implies it.
  Kind kind = Kind::module;
  std::string name = {};
  std::string signature = {};
  Resource bank = Resource::cmem;
  Size nth = 0;  ///< This counts the entries that are otherwise the same.
  auto operator<=>(const EntryKey&) const = default;
};

/// The entries of the architectures that share their lines.
class GroupWriter {
 public:
  GroupWriter(const Snapshot& snapshot, std::vector<Arch> archs) : archs_(std::move(archs)) {
    std::map<Location, ModulePart> named_after;
    for (const Snapshot::Module& module : snapshot.modules) {
      if (!is_among(module.arch, archs_)) continue;
      named_after.try_emplace(implied_source(module.part), module.part);
      add({to_text(module.part), {}}, module.arch, cells_of(module.figures, false));
    }
    for (const Snapshot::Symbol& symbol : snapshot.symbols) {
      if (!is_among(symbol.arch, archs_)) continue;
      add({to_text(symbol.part),
           symbol.name == tag_objects ? std::nullopt : unless_implied(symbol.source, symbol.part),
           EntryKey::Kind::symbol, symbol.name, "", symbol.resource},
          symbol.arch, {{baseline_key(info(symbol.resource)), std::to_string(symbol.bytes)}});
    }
    std::vector<std::pair<StableName, const Snapshot::Kernel*>> kernels;
    for (const Snapshot::Kernel& kernel : snapshot.kernels) {
      if (is_among(kernel.arch, archs_))
        kernels.emplace_back(stable_name(kernel.name, kernel.mangled), &kernel);
    }
    // The order of lambdas stands in for their numbers, which every added lambda would shift.
    std::ranges::stable_sort(kernels, {},
                             [](const auto& entry) { return std::tie(entry.first.numbers); });
    for (const auto& [stable, kernel] : kernels) {
      const ModulePart& part = named_after[kernel->source];
      add({to_text(part), unless_implied(kernel->source, part), EntryKey::Kind::kernel, stable.name,
           stable_signature(kernel->name, kernel->signature)},
          kernel->arch, cells_of(*kernel));
    }
  }

  [[nodiscard]] std::string text() const {
    std::string text = formatted("  {{\"archs\": {}}},\n", archs_json(archs_));
    std::optional<Location> source;
    for (const auto& [key, values] : entries_) {
      if (key.source && key.source != source)
        text += formatted("  {{\"source\": {}}},\n", ascii_string(to_text(key.source)));
      source = key.source;
      text += start_of(key) + fields_of(values) + "},\n";
    }
    return text;
  }

 private:
  using Values = std::map<Arch, Cells>;

  static std::optional<Location> unless_implied(const Location& source, const ModulePart& part) {
    return source == implied_source(part) ? std::nullopt : std::optional(source);
  }

  void add(EntryKey key, const Arch& arch, Cells cells) {
    key.nth = counts_[{key, arch}]++;
    entries_[std::move(key)][arch] = std::move(cells);
  }

  static std::string start_of(const EntryKey& key) {
    if (key.kind == EntryKey::Kind::module) return "  {\"module\": " + ascii_string(key.module);
    return formatted(
        "    {{\"{}\": {}{}", key.kind == EntryKey::Kind::symbol ? "symbol" : "kernel",
        ascii_string(key.name),
        key.signature.empty() ? "" : ", \"signature\": " + ascii_string(key.signature));
  }

  [[nodiscard]] std::string fields_of(const Values& values) const {
    std::string text;
    if (values.size() < archs_.size()) {
      std::vector<Arch> only;
      for (const auto& entry : values) only.push_back(entry.first);
      text += ", \"only\": " + archs_json(only);
    }
    const Cells& first = values.begin()->second;
    for (std::size_t i = 0; i < first.size(); ++i) {
      Words each;
      bool implied = true;
      for (const auto& [arch, cells] : values) {
        each.push_back(cells[i].value);
        implied &= cells[i].implied;
      }
      if (implied) continue;
      const bool same = std::ranges::count(each, each.front()) == std::ssize(each);
      text += formatted(", \"{}\": {}", first[i].key,
                        same ? each.front() : "[" + join(each, ", ") + "]");
    }
    return text;
  }

  std::vector<Arch> archs_;
  std::map<std::pair<EntryKey, Arch>, Size> counts_;
  std::map<EntryKey, Values> entries_;
};

}  // namespace

Location implied_source(const ModulePart& part) {
  return part.names.empty() ? Location{} : parse_location(part.names.back());
}

std::string to_baseline_file(const Snapshot& snapshot) {
  std::set<Arch> unwritten;
  for (const Snapshot::Module& module : snapshot.modules) unwritten.insert(module.arch);
  std::vector<std::vector<Arch>> groups = snapshot.arch_groups;
  groups.emplace_back(unwritten.begin(), unwritten.end());
  std::string text = formatted(
      "{{\"schema_version\": {}, \"kind\": \"baseline\", \"toolkit\": \"{}\", {}{}\"entries\": [\n",
      baseline_version, to_text(snapshot.toolkit),
      snapshot.target.empty() ? "" : "\"target\": " + ascii_string(snapshot.target) + ", ",
      sources_member(snapshot.sources) + flags_member(snapshot.flags) +
          (snapshot.commit.empty() ? "" : "\"commit\": " + ascii_string(snapshot.commit) + ", ") +
          (snapshot.is_partial ? "\"partial\": true, " : ""));
  for (const std::vector<Arch>& group : groups) {
    std::vector<Arch> archs;
    for (const Arch& arch : group) {
      if (unwritten.erase(arch) > 0) archs.push_back(arch);
    }
    std::ranges::sort(archs);
    if (!archs.empty()) text += GroupWriter(snapshot, std::move(archs)).text();
  }
  if (snapshot.size) text += size_entries(*snapshot.size);
  return text + "  {\"end\": true}\n]}\n";
}

}  // namespace cuda_budget
