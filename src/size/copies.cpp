#include "size/copies.hpp"

#include <algorithm>
#include <tuple>

#include "names/stable_names.hpp"

namespace cuda_budget {
namespace {

struct Occurrence {
  /// Occurrences with equal keys stand in for each other. The key starts with the symbol and the
  /// binary, which are what a row of the result is about.
  std::tuple<Index, Index, Arch, Code, bool, std::size_t> key;
  const StoredUnit* file;
  const StoredImage* image;
  Index owner;
  Bytes bytes;
};

/// Statics have a mangled name of their own in each file, so symbols go by their readable names.
/// Returns for each name the first that reads the same.
std::vector<Index> symbols_of(const std::vector<LedgerName>& names) {
  std::map<std::pair<std::string_view, std::string_view>, Index> firsts;
  std::vector<Index> symbols;
  for (const LedgerName& name : names) {
    const auto next = static_cast<Index>(symbols.size());
    symbols.push_back(
        firsts.try_emplace({name.readable.name, name.readable.signature}, next).first->second);
  }
  return symbols;
}

/// Each file needs the device functions that its own kernels call, and a module that is loaded by
/// itself needs its own data. A string has no name to share.
bool can_be_shared(const StoredUnit& unit, const LedgerOwner& owner, const LedgerName& name) {
  return owner.kind == OwnerKind::kernel ||
         (owner.kind == OwnerKind::variable && !unit.code.embedded_as &&
          name.readable.name != string_literal && !contains(name.mangled, "__cudart_") &&
          !contains(name.mangled, "__unnamed_"));
}

std::vector<Occurrence> occurrences_in(const SizeLedger& ledger, const SizeFilter& filter) {
  const std::vector<Index> symbols = symbols_of(ledger.names);
  const OwnerFiles files(ledger);
  std::vector<Occurrence> all;
  for (const StoredUnit& unit : ledger.units) {
    for (const StoredImage& image : unit.images) {
      if (filter.covers_image && !filter.covers_image(image.entry)) continue;
      std::vector<Bytes> bytes(image.owners.size());
      for (const LedgerLine& line : image.lines) {
        if (line.owner != no_owner) bytes[line.owner] += line.bytes;
      }
      for (Index i = 0; i < image.owners.size(); ++i) {
        const LedgerOwner& owner = image.owners[i];
        const LedgerName& name = ledger.names[owner.name];
        const StoredUnit& file = files.unit_of(unit, owner);
        if (file.prebuilt || !can_be_shared(unit, owner, name) ||
            (filter.covers_kernel && !filter.covers_kernel(name.readable.name))) {
          continue;
        }
        all.push_back({{symbols[owner.name], unit.binary, image.entry.arch, image.entry.code,
                        unit.code.relocatable, owner.fingerprint},
                       &file,
                       &image,
                       i,
                       bytes[i]});
      }
    }
  }
  std::ranges::sort(all, {}, [](const Occurrence& x) { return std::tie(x.key, x.file, x.owner); });
  return all;
}

struct Gathered {
  CopiedSymbol row;
  std::set<const StoredUnit*> files;
  std::set<std::pair<Arch, std::string>> archs;
};

}  // namespace

FoundCopies find_copies(const SizeLedger& ledger, const SizeFilter& filter) {
  FoundCopies found;
  std::map<std::pair<Index, Index>, Gathered> gathered;
  const std::vector<Occurrence> all = occurrences_in(ledger, filter);
  for (std::size_t kept = 0, i = 0; i < all.size(); ++i) {
    const Occurrence& copy = all[i];
    if (copy.key != all[kept].key) kept = i;
    if (copy.file == all[kept].file) continue;
    const LedgerOwner& owner = copy.image->owners[copy.owner];
    Gathered& entry = gathered[{std::get<0>(copy.key), std::get<1>(copy.key)}];
    if (entry.files.empty()) entry.row.name = ledger.names[owner.name].readable.name;
    entry.row.what = owner.kind;
    entry.row.saves += copy.bytes;
    entry.files.insert({all[kept].file, copy.file});
    entry.archs.emplace(copy.image->entry.arch, copy.image->arch_name());
    (owner.kind == OwnerKind::kernel ? found.kernels : found.tables)[copy.image].insert(copy.owner);
  }
  for (auto& [key, entry] : gathered) {
    entry.row.count = entry.files.size();
    std::set<std::string_view> named;
    for (const StoredUnit* file : entry.files) {
      if (named.insert(file->file).second) entry.row.files.push_back(file->file);
    }
    for (const auto& [arch, name] : entry.archs) entry.row.archs.push_back(name);
    found.rows.push_back(std::move(entry.row));
  }
  std::ranges::sort(found.rows, [](const CopiedSymbol& a, const CopiedSymbol& b) {
    return std::tie(b.saves.stored, a.name, a.files) < std::tie(a.saves.stored, b.name, b.files);
  });
  return found;
}

}  // namespace cuda_budget
