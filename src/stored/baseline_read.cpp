#include "names/names.hpp"
#include "names/stable_names.hpp"
#include "stored/baseline_entries.hpp"
#include "stored/enum_names.hpp"
#include "stored/spelling.hpp"
#include "support/error.hpp"
#include "support/limits.hpp"

namespace cuda_budget {
namespace {

/// Each later entry gets a copy, so a long one would cost far more than its size.
const std::string& path_in(const Json& value) {
  if (text_in(value).size() > limits::baseline_path_bytes)
    refuse(value,
           "it is longer than the limit of " + commas(limits::baseline_path_bytes) + " bytes");
  return text_in(value);
}

std::vector<Arch> archs_in(const Json& names) {
  if (list_in(names).empty()) refuse(names, "it names no architecture");
  if (names.size() > limits::baseline_archs)
    refuse(names,
           "it has more than the limit of " + counted(limits::baseline_archs, "architecture"));
  std::vector<Arch> archs;
  for (const Json& name : names) archs.push_back(arch_in(name));
  return archs;
}

/// One entry, as it stands for one of its architectures.
struct EntryView {
  const Json* entry;
  std::size_t place = 0;
  std::size_t count = 1;

  [[nodiscard]] const Json& own_part_of(const Json* value) const {
    if (!value->is_array()) return *value;
    if (value->size() != count)
      refuse(*value, "it has " + counted(value->size(), "value") + " for " +
                         counted(count, "architecture"));
    return list_in(*value)[place];
  }

  [[nodiscard]] std::string text(std::string_view key) const {
    const Json* value = find_member(*entry, key);
    return value == nullptr ? "" : text_in(own_part_of(value));
  }

  [[nodiscard]] Figure figure(std::string_view key,
                              const std::optional<Figure>& implied = Figure{}) const {
    if (implied && find_member(*entry, key) == nullptr) return *implied;
    return figure_in(own_part_of(&member_of(*entry, key)));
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

  [[nodiscard]] Snapshot::Kernel kernel(std::string name, const Location& source, const Arch& arch,
                                        const std::optional<Snapshot::Launch>& launch) const {
    return {std::move(name),
            text("signature"),
            source,
            arch,
            figures(true, launch.value_or(Snapshot::Launch{})),
            {},
            {},
            launch};
  }
};

SizeEntry size_row_in(const Json& entry) {
  const Json& by = member_of(entry, "by");
  const auto view = enum_named<SizeView>(text_in(by));
  if (!view) refuse_as_not(by, "architecture, file, kernel or kind");
  return {*view, EntryView{&entry}.text("name"), whole_number_in(member_of(entry, "stored")),
          whole_number_in(member_of(entry, "unpacked"))};
}

class EntryReader {
 public:
  void read(const Json& entry) {
    if (const Json* archs = find_member(entry, "archs")) {
      snapshot_.arch_groups.push_back(archs_in(*archs));
      part_ = {};
      source_ = {};
    } else if (const Json* module = find_member(entry, "module")) {
      part_ = parse_module_part(path_in(*module));
      source_ = implied_source(part_);
      on_each_arch(entry, &EntryReader::add_module);
    } else if (entry.contains("symbol")) {
      on_each_arch(entry, &EntryReader::add_symbol);
    } else if (entry.contains("kernel")) {
      on_each_arch(entry, &EntryReader::add_kernel);
    } else if (const Json* source = find_member(entry, "source")) {
      source_ = parse_location(path_in(*source));
    } else if (const Json* fatbin = find_member(entry, "fatbin")) {
      snapshot_.size = {whole_number_in(*fatbin), {}};
    } else if (entry.contains("by")) {
      if (!snapshot_.size) refuse(entry, "no \"fatbin\" entry comes before it");
      snapshot_.size->rows.push_back(size_row_in(entry));
    } else if (!entry.contains("end")) {
      refuse(entry, "it has none of archs, module, source, symbol, kernel, fatbin, by and end");
    }
  }
  Snapshot finish() && { return std::move(snapshot_); }

 private:
  void on_each_arch(const Json& entry, void (EntryReader::*add)(const EntryView&, const Arch&)) {
    if (snapshot_.arch_groups.empty()) refuse(entry, "no \"archs\" entry comes before it");
    const Json* only = find_member(entry, "only");
    const std::vector<Arch> archs =
        only != nullptr ? archs_in(*only) : snapshot_.arch_groups.back();
    for (std::size_t i = 0; i < archs.size(); ++i)
      (this->*add)({&entry, i, archs.size()}, archs[i]);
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
    refuse(*entry.entry, "the symbol has no size");
  }

  void add_kernel(const EntryView& entry, const Arch& arch) {
    const Snapshot::Launch launch{entry.figure("barriers").value.value_or(0),
                                  entry.figure("launch_bound").value,
                                  entry.figure("required_threads").value};
    snapshot_.kernels.push_back(entry.kernel(entry.text("kernel"), source_, arch, launch));
    snapshot_.kernels.back().code_checksum = entry.text("mark");
    snapshot_.kernels.back().code_digest =
        static_cast<std::uint32_t>(entry.figure("digest").value.value_or(0));
  }

  Snapshot snapshot_;
  ModulePart part_;
  Location source_;
};

/// Version 1 has flat lists, with an entry for each architecture and names as the compiler gave
/// them. It does not describe a kernel's launch.
Snapshot migrated_from_version_1(const Json& document) {
  const auto part = [](const Json& entry) {
    return parse_module_part(text_in(member_of(entry, "module")));
  };
  const auto source = [](const Json& entry) {
    return parse_location(text_in(member_of(entry, "source")));
  };
  const auto arch = [](const Json& entry) { return arch_in(member_of(entry, "arch")); };
  Snapshot snapshot;
  for (const Json& entry : list_in(member_of(document, "modules")))
    snapshot.modules.push_back({part(entry), arch(entry), EntryView{&entry}.figures(false), {}});
  for (const Json& entry : list_in(member_of(document, "symbols"))) {
    const Json& bank = member_of(entry, "resource");
    const auto resource = enum_named<Resource>(text_in(bank));
    if (!resource) refuse_as_not(bank, "a known name");
    snapshot.symbols.push_back({text_in(member_of(entry, "name")), source(entry), part(entry),
                                arch(entry), *resource,
                                whole_number_in(member_of(entry, "bytes"))});
  }
  for (const Json& entry : list_in(member_of(document, "kernels"))) {
    std::string name = text_in(member_of(entry, "name"));
    // The checksum that stood for very long template arguments matches none of today's.
    if (is_outline(name)) name = without_template_arguments(name).append(unknown_arguments);
    snapshot.kernels.push_back(EntryView{&entry}.kernel(name, source(entry), arch(entry), {}));
    snapshot.kernels.back().code_checksum = EntryView{&entry}.text("code_mark");
  }
  if (const Json* size = find_member(document, "size")) {
    snapshot.size = {whole_number_in(member_of(*size, "stored")), {}};
    for (const Json& row : list_in(member_of(*size, "rows")))
      snapshot.size->rows.push_back(size_row_in(row));
  }
  fold_toolkit_noise(snapshot);
  return snapshot;
}

Snapshot from_entries(const Json& document) {
  EntryReader reader;
  for (const Json& entry : list_in(member_of(document, "entries"))) reader.read(entry);
  return std::move(reader).finish();
}

}  // namespace

Snapshot read_baseline(const Json& document) {
  const bool is_version_1 = whole_number_in(member_of(document, "schema_version")) == 1;
  Snapshot snapshot = is_version_1 ? migrated_from_version_1(document) : from_entries(document);
  snapshot.toolkit = Version::parse(EntryView{&document}.text("toolkit"));
  snapshot.target = EntryView{&document}.text("target");
  snapshot.commit = EntryView{&document}.text("commit");
  snapshot.is_partial = document.contains("partial");
  if (const Json* flags = find_member(document, "flags")) {
    if (!flags->is_object()) refuse_as_not(*flags, "an object");
    for (const auto& member : flags->items()) {
      Words& own = snapshot.flags[member.key() == "*" ? Location{} : parse_location(member.key())];
      for (const Json& flag : list_in(member.value())) own.push_back(text_in(flag));
    }
  }
  if (const Json* sources = find_member(document, "sources")) {
    for (const Json& source : list_in(*sources))
      snapshot.sources.push_back(parse_location(text_in(source)));
  }
  return snapshot;
}

}  // namespace cuda_budget
