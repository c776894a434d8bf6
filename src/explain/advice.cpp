#include "explain/advice.hpp"

#include <algorithm>

#include "figures/bank_layout.hpp"
#include "figures/symbol_groups.hpp"
#include "names/libraries.hpp"
#include "names/names.hpp"
#include "names/stable_names.hpp"
#include "stored/spelling.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// Nobody can follow advice on what the compiler made, or on what a library's headers put in each
/// file.
bool is_the_users(const Symbol& symbol) {
  const bool is_generated = symbol.mangled.starts_with('$') || symbol.name == string_literal ||
                            contains(symbol.mangled, "_ZTV");
  return !is_generated && !symbol.origin.toolkit && !is_library_variable(symbol.name, symbol.bytes);
}

class Adviser {
 public:
  Adviser(const Module& module, Resource resource)
      : module_(&module),
        bank_(&bank_of(module, resource)),
        constant_(resource == Resource::cmem) {}

  void consider(const SymbolGroup& group) {
    const Symbol& symbol = group.first();
    if (!is_the_users(symbol)) return;
    const std::string name = shortened(symbol.name);
    // Code outside a library may read its external symbols.
    const bool all_readers_seen =
        module_->kind != ModuleKind::unlinked || symbol.linkage == Binding::local;
    if (group.unread() && all_readers_seen &&
        std::ranges::all_of(group.copies, &Symbol::unused_by_host)) {
      consider_unread(group, name);
      return;
    }
    if (group.copies.size() > 1) {
      const std::vector<const Symbol*> extra(group.copies.begin() + 1, group.copies.end());
      add(AdviceKind::define_once, group, extra, copies_text(group, name));
    }
    if (constant_) {
      add(AdviceKind::move_to_global, group, group.copies,
          formatted("'{}' can leave the bank, though reads then go through the data cache.\n"
                    "{}",
                    name, terms_of(module_->compiler).out_of_the_bank));
    }
  }

  void consider_member(const ObjectName& member) {
    std::vector<const Symbol*> symbols;
    for (const Symbol& symbol : bank_->symbols) {
      if (symbol.origin.object == member) symbols.push_back(&symbol);
    }
    add(AdviceKind::drop_member, to_text(member), std::nullopt, symbols,
        formatted("nothing refers to {}, but nvlink takes every member of an archive.\n"
                  "Leave it out of the archive",
                  to_text(member)));
  }

  std::vector<Advice> finish() && {
    // Moving data costs speed, so it comes after everything that costs nothing.
    std::ranges::stable_sort(advice_, {}, [](const Advice& advice) {
      return std::pair(advice.kind == AdviceKind::move_to_global, ~advice.frees);
    });
    return std::move(advice_);
  }

 private:
  /// Other files that include a header may read its variable, also those of other targets.
  void consider_unread(const SymbolGroup& group, const std::string& name) {
    const auto at = group.declared_at();
    const auto& source = group.first().origin.source;
    const bool in_header = at && source && at->file != source->file;
    if (!in_header && std::ranges::none_of(group.copies, &Symbol::read_elsewhere)) {
      add(AdviceKind::remove_unread, group, group.copies,
          formatted("neither device code nor host code refers to '{}'.\nRemove it", name));
      return;
    }
    const std::string file = source && group.copies.size() == 1 ? to_text(*source) : "these files";
    add(AdviceKind::unread_here, group, group.copies,
        formatted("the code of {} for {} does not read '{}', though other code may.\n"
                  "Define it only where it is read",
                  file, module_->arch.name(), name));
  }

  static std::string copies_text(const SymbolGroup& group, const std::string& name) {
    const auto dead = std::ranges::find_if(group.copies, &Symbol::dead);
    if (dead != group.copies.end() && (*dead)->linkage != Binding::weak) {
      return formatted(
          "'{}' is defined in several files, which a device link refuses.\nDeclare it extern and "
          "define it once",
          name);
    }
    if (dead != group.copies.end()) {
      return formatted(
          "'{}' is inline or a template, and nvlink keeps the bytes of the copies that it "
          "discards.\n"
          "Declare it extern and define it once",
          name);
    }
    return formatted(
        "'{}' is static {}, so each file that {} it pays for a copy.\n"
        "If the copies hold the same data, declare it extern and define it once",
        name, group.declared_at() ? "in a header" : "in several files",
        group.declared_at() ? "includes" : "defines");
  }

  [[nodiscard]] Size freed_without(const std::vector<const Symbol*>& symbols) const {
    Size bytes = 0;
    for (const Symbol* symbol : symbols) bytes += symbol->bytes;
    if (!bank_->inputs || bank_->unattributed != 0) return bytes;
    const BankInputs& inputs = *bank_->inputs;
    std::vector<bool> removed(inputs.pieces.size());
    for (const Symbol* symbol : symbols) {
      if (!symbol->piece) return bytes;
      removed[*symbol->piece] = true;
    }
    if (bank_->compacted) remove_unlisted_copies(symbols, inputs, removed);
    const Size after = predict_link(inputs, removed).size;
    return after < bank_->used ? bank_->used.value_or(0) - after : 0;
  }

  /// A packed bank has no rows for duplicates, yet they go with their original.
  static void remove_unlisted_copies(const std::vector<const Symbol*>& symbols,
                                     const BankInputs& inputs, std::vector<bool>& removed) {
    for (std::size_t i = 0; i < inputs.pieces.size(); ++i) {
      const auto original = inputs.pieces[i].original;
      if (original && std::ranges::find(symbols, original, &Symbol::piece) != symbols.end()) {
        removed[i] = true;
      }
    }
  }

  void add(AdviceKind kind, const SymbolGroup& group, const std::vector<const Symbol*>& gone,
           const std::string& text) {
    add(kind, group.first().name, group.declared_at(), gone, text);
  }

  void add(AdviceKind kind, const std::string& subject, const std::optional<Location>& at,
           const std::vector<const Symbol*>& gone, const std::string& text) {
    const Size frees = gone.empty() ? 0 : freed_without(gone);
    if (frees == 0) return;
    advice_.push_back(
        {kind, subject, at, frees, formatted("{}: that frees {}.", text, counted(frees, "byte"))});
  }

  const Module* module_;
  const Bank* bank_;
  bool constant_;
  std::vector<Advice> advice_;
};

}  // namespace

std::vector<Advice> advise(const Module& module, Resource resource,
                           const std::vector<ObjectName>& unused_members) {
  constexpr std::size_t most_considered = 10;
  Adviser adviser(module, resource);
  std::vector<ObjectName> members;
  const auto groups = group_symbols(bank_of(module, resource));
  for (std::size_t i = 0; i < std::min(groups.size(), most_considered); ++i) {
    const ObjectName& object = groups[i].first().origin.object;
    if (is_among(object, unused_members) && !is_among(object, members)) members.push_back(object);
    adviser.consider(groups[i]);
  }
  for (const ObjectName& member : members) adviser.consider_member(member);
  return std::move(adviser).finish();
}

}  // namespace cuda_budget
