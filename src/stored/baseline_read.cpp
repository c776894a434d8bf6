#include <cmath>

#include "names/stable_names.hpp"
#include "stored/baseline_entries.hpp"
#include "stored/enum_names.hpp"
#include "stored/spelling.hpp"
#include "support/error.hpp"
#include "support/limits.hpp"

namespace cuda_budget {
namespace {

[[noreturn]] void refuse_value(std::string_view key, std::string_view wanted, const Json& found) {
  fail("{}: expected {}, not {}", key, wanted,
       found.is_structured() ? found.type_name() : found.dump().substr(0, 80));
}

/// One entry, as it stands for one of its architectures.
struct EntryView {
  const Json* entry;
  std::size_t place = 0;
  std::size_t count = 1;

  [[nodiscard]] const Json* find(const std::string& key) const {
    const auto found = entry->find(key);
    if (found == entry->end()) return nullptr;
    if (!found->is_array()) return &*found;
    if (found->size() != count)
      fail("{}: it has {} for {}", key, counted(found->size(), "value"),
           counted(count, "architecture"));
    return &found->at(place);
  }

  [[nodiscard]] std::string text(const std::string& key) const {
    const Json* value = find(key);
    if (value == nullptr) return {};
    if (!value->is_string()) refuse_value(key, "a string", *value);
    return value->get<std::string>();
  }

  /// Each later entry gets a copy, so a long one would cost far more than its size.
  [[nodiscard]] std::string path(const std::string& key) const {
    std::string path = text(key);
    if (path.size() > limits::baseline_path_bytes)
      fail("{}: it is longer than the limit of {} bytes", key, commas(limits::baseline_path_bytes));
    return path;
  }

  [[nodiscard]] Figure figure(const std::string& key,
                              const std::optional<Figure>& implied = Figure{}) const {
    const Json* value = find(key);
    if (value == nullptr && !implied) fail("\"{}\" is missing", key);
    if (value == nullptr) return implied.value_or(Figure{});
    if (value->is_null() || *value == "unbounded") return {std::nullopt, !value->is_null()};
    const double number = value->is_number() ? value->get<double>() : -1;
    if (number < 0 || number > 0x1p53) refuse_value(key, "a number of 0 or more", *value);
    if (number != std::floor(number)) refuse_value(key, "a whole number", *value);
    return {static_cast<Size>(number)};
  }

  [[nodiscard]] Size bytes(const std::string& key) const {
    const auto value = figure(key, std::nullopt).value;
    if (!value) refuse_value(key, "a number of 0 or more", entry->at(key));
    return *value;
  }

  [[nodiscard]] PerResource<Figure> figures(bool of_kernel,
                                            const Snapshot::Launch& launch = {}) const {
    PerResource<Figure> all;
    for (const ResourceInfo& resource : resources()) {
      if (resource.has_figure() && resource.per_kernel() == of_kernel)
        all[resource.id] = figure(baseline_key(resource), implied_figure(resource, launch));
    }
    return all;
  }
};

std::vector<Arch> archs_in(const Json& entry, const std::string& key) {
  const Json& names = entry.at(key);
  if (!names.is_array() || names.empty()) refuse_value(key, "a list of architectures", names);
  if (names.size() > limits::baseline_archs)
    fail("{}: it has more than the limit of {} architectures", key, limits::baseline_archs);
  std::vector<Arch> archs;
  for (const Json& name : names) {
    const auto arch = name.is_string() ? Arch::parse(name.get<std::string>()) : std::nullopt;
    if (!arch) refuse_value(key, "an architecture such as \"sm_90\"", name);
    archs.push_back(*arch);
  }
  return archs;
}

class EntryReader {
 public:
  void read(const Json& entry) {
    if (!entry.is_object()) fail("expected an object, not {}", entry.type_name());
    if (entry.contains("archs")) {
      snapshot_.arch_groups.push_back(archs_in(entry, "archs"));
      part_ = {};
      source_ = {};
    } else if (entry.contains("module")) {
      part_ = parse_module_part(EntryView{&entry}.path("module"));
      source_ = implied_source(part_);
      on_each_arch(entry, &EntryReader::add_module);
    } else if (entry.contains("symbol")) {
      on_each_arch(entry, &EntryReader::add_symbol);
    } else if (entry.contains("kernel")) {
      on_each_arch(entry, &EntryReader::add_kernel);
    } else if (entry.contains("source")) {
      source_ = parse_location(EntryView{&entry}.path("source"));
    } else if (entry.contains("fatbin")) {
      snapshot_.size = {EntryView{&entry}.bytes("fatbin"), {}};
    } else if (entry.contains("by")) {
      add_size_row(EntryView{&entry});
    } else if (!entry.contains("end")) {
      fail("it has none of archs, module, source, symbol, kernel, fatbin, by and end");
    }
  }
  Snapshot finish() && { return std::move(snapshot_); }

 private:
  void on_each_arch(const Json& entry, void (EntryReader::*add)(const EntryView&, const Arch&)) {
    if (snapshot_.arch_groups.empty()) fail("no \"archs\" entry comes before it");
    const std::vector<Arch> archs =
        entry.contains("only") ? archs_in(entry, "only") : snapshot_.arch_groups.back();
    for (std::size_t i = 0; i < archs.size(); ++i)
      (this->*add)({&entry, i, archs.size()}, archs[i]);
  }

  void add_size_row(const EntryView& entry) {
    const auto view = enum_named<SizeView>(entry.text("by"));
    if (!view) refuse_value("by", "architecture, file, kernel or kind", entry.entry->at("by"));
    if (!snapshot_.size) fail("no \"fatbin\" entry comes before it");
    snapshot_.size->rows.push_back(
        {*view, entry.text("name"), entry.bytes("stored"), entry.bytes("unpacked")});
  }

  void add_module(const EntryView& entry, const Arch& arch) {
    snapshot_.modules.push_back({part_, arch, entry.figures(false), {}});
  }

  void add_symbol(const EntryView& entry, const Arch& arch) {
    const std::string name = entry.text("symbol");
    for (const Resource resource : bank_resources()) {
      if (const auto bytes = entry.figure(baseline_key(info(resource))).value) {
        snapshot_.symbols.push_back(
            {name, name == tag_objects ? Location{} : source_, part_, arch, resource, *bytes});
        return;
      }
    }
    fail("the symbol has no size");
  }

  void add_kernel(const EntryView& entry, const Arch& arch) {
    const Snapshot::Launch launch{entry.figure("barriers").value.value_or(0),
                                  entry.figure("launch_bound").value,
                                  entry.figure("required_threads").value};
    snapshot_.kernels.push_back({entry.text("kernel"),
                                 entry.text("signature"),
                                 source_,
                                 arch,
                                 entry.figures(true, launch),
                                 {},
                                 {},
                                 launch,
                                 entry.text("mark")});
  }

  Snapshot snapshot_;
  ModulePart part_;
  Location source_;
};

}  // namespace

Snapshot read_baseline_entries(const Json& document) {
  if (!document.contains("entries")) fail("\"entries\" is missing");
  const Json& entries = document.at("entries");
  if (!entries.is_array()) refuse_value("entries", "a list", entries);
  EntryReader reader;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    try {
      reader.read(entries[i]);
    } catch (const Error& error) {
      throw error.within(fmt::format("entry {}", i + 1));
    }
  }
  Snapshot snapshot = std::move(reader).finish();
  snapshot.toolkit = Version::parse(EntryView{&document}.text("toolkit"));
  return snapshot;
}

}  // namespace cuda_budget
