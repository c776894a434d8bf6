#include "compare/kernel_identity.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "compare/lookalikes.hpp"
#include "names/demangle.hpp"
#include "names/names.hpp"
#include "names/stable_names.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

struct KnownKernel {
  const Snapshot::Kernel* kernel = nullptr;
  StableName stable;
  std::string signature;
  std::set<std::string> types;  ///< See named_types_of().
  bool paired = false;
};
using KnownKernels = std::vector<KnownKernel*>;

/// `(ns::Grid const*, int)` gives `(Grid const*, int)`.
std::string without_scopes(std::string_view text) {
  std::string result;
  for (auto end = text.find("::"); end != std::string_view::npos; end = text.find("::")) {
    std::string_view before = text.substr(0, end);
    if (before.ends_with(anonymous_namespace)) before.remove_suffix(anonymous_namespace.size());
    while (!before.empty() && is_name_char(before.back())) before.remove_suffix(1);
    result += before;
    text.remove_prefix(end + 2);
  }
  return result += text;
}

/// Returns the classes among a kernel's template arguments, and the functions that hold its
/// lambdas. Numbers and built-in types only tune a kernel, but another functor makes it another
/// kernel.
std::set<std::string> named_types_of(std::string_view name) {
  constexpr auto built_in = std::to_array<std::string_view>(
      {"bool", "char", "short", "int", "long", "float", "double", "void", "signed", "unsigned",
       "const", "volatile", "true", "false", "uchar", "ushort", "uint", "ulong"});
  const std::string text = without_scopes(name.substr(std::min(name.find('<'), name.size())));
  std::set<std::string> types;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    for (end = start; end < text.size() && is_name_char(text[end]);) ++end;
    const std::string word = text.substr(start, end - start);
    // This passes over checksums, `float4` and `__half` too.
    if (word.empty() || is_digit(word.front()) || text[start - 1] == '#' ||
        word.starts_with("__") ||
        is_among(word.substr(0, word.find_last_not_of("0123456789") + 1), built_in))
      continue;
    types.insert(word);
  }
  return types;
}

std::vector<KnownKernel> known_kernels(const Snapshot& snapshot) {
  std::vector<KnownKernel> known;
  known.reserve(snapshot.kernels.size());
  for (const Snapshot::Kernel& kernel : snapshot.kernels) {
    known.push_back({&kernel,
                     stable_name(kernel.name, kernel.mangled),
                     stable_signature(kernel.name, kernel.signature),
                     {}});
  }
  std::ranges::stable_sort(known, {}, [](const KnownKernel& one) {
    return std::tie(one.stable.name, one.kernel->source, one.stable.numbers);
  });
  return known;
}

/// What two kernels must have in common to be taken for one.
struct Likeness {
  enum class Name : std::uint8_t { whole, of_template, unqualified };
  Name name;
  bool signature = false;
  bool source = false;
  bool types = false;
  /// It holds only if all kernels that are alike in this way have kept their figures.
  bool if_unchanged = false;
};

/// Kernels are paired by ever looser likeness. A new argument, another file, other template
/// arguments or another namespace must not hide growth.
constexpr auto likenesses = std::to_array<Likeness>({
    // If two files swap names, their kernels of the same name must not be compared with each other.
    {.name = Likeness::Name::whole, .signature = true, .if_unchanged = true},
    {.name = Likeness::Name::whole, .signature = true, .source = true},
    {.name = Likeness::Name::whole, .signature = true},
    {.name = Likeness::Name::whole, .source = true},
    {.name = Likeness::Name::whole},
    {.name = Likeness::Name::of_template, .source = true, .types = true},
    {.name = Likeness::Name::of_template, .types = true},
    {.name = Likeness::Name::unqualified, .signature = true, .source = true, .types = true},
    {.name = Likeness::Name::of_template, .source = true},
    {.name = Likeness::Name::of_template},
    {.name = Likeness::Name::unqualified, .signature = true, .source = true},
});

using LikenessKey = std::tuple<Arch, std::string, std::string, Location, std::set<std::string>>;

std::string name_by(Likeness::Name kind, const KnownKernel& one) {
  if (kind == Likeness::Name::whole) return one.stable.name;
  const std::string name = without_template_arguments(one.stable.name);
  return kind == Likeness::Name::unqualified ? name.substr(name.rfind(':') + 1) : name;
}

LikenessKey key_by(const Likeness& likeness, const KnownKernel& one) {
  std::string signature = likeness.signature ? one.signature : "";
  if (likeness.name == Likeness::Name::unqualified) signature = without_scopes(signature);
  return {one.kernel->arch, name_by(likeness.name, one), signature,
          likeness.source ? one.kernel->source : Location{},
          likeness.types ? one.types : std::set<std::string>{}};
}

/// An instance that only gains or loses a class, such as a policy, is still the same kernel.
bool may_be_the_same(const KnownKernel& a, const KnownKernel& b) {
  return std::ranges::includes(a.types, b.types) || std::ranges::includes(b.types, a.types);
}

std::vector<Lookalike> lookalikes_of(const KnownKernels& kernels, bool same_toolkit) {
  std::vector<Lookalike> lookalikes;
  for (const KnownKernel* one : kernels) {
    const bool is_lambda = !one->stable.numbers.empty() || !one->kernel->code_checksum.empty() ||
                           contains(one->stable.name, "{lambda");
    lookalikes.push_back({one->stable.name, &one->kernel->figures, is_lambda,
                          same_toolkit ? std::string_view(one->kernel->code_checksum) : ""});
  }
  return lookalikes;
}

bool has_same_figures(const KnownKernel& a, const KnownKernel& b) {
  return std::ranges::all_of(resources(), [&](const ResourceInfo& resource) {
    return !resource.in_every_baseline ||
           a.kernel->figures[resource.id] == b.kernel->figures[resource.id];
  });
}

KernelPair paired(KnownKernel& before, KnownKernel& after) {
  before.paired = after.paired = true;
  const bool is_replaced =
      before.stable.name != after.stable.name && !before.stable.name.ends_with(unknown_arguments);
  return {before.kernel, after.kernel, is_replaced};
}

void pair_by(const Likeness& likeness, std::vector<KnownKernel>& earlier,
             std::vector<KnownKernel>& later, bool same_toolkit, std::vector<KernelPair>& pairs) {
  std::map<LikenessKey, std::pair<KnownKernels, KnownKernels>> groups;
  for (KnownKernel& one : earlier) {
    if (!one.paired) groups[key_by(likeness, one)].first.push_back(&one);
  }
  if (groups.empty()) return;
  for (KnownKernel& one : later) {
    if (!one.paired) groups[key_by(likeness, one)].second.push_back(&one);
  }
  for (const auto& entry : groups) {
    const KnownKernels& then = entry.second.first;
    const KnownKernels& now = entry.second.second;
    if (likeness.if_unchanged && then.size() != now.size()) continue;
    const Pairs found =
        pair_lookalikes(lookalikes_of(then, same_toolkit), lookalikes_of(now, same_toolkit));
    const auto is_unchanged = [&](const auto& places) {
      return has_same_figures(*then[places.first], *now[places.second]);
    };
    if (likeness.if_unchanged && !std::ranges::all_of(found, is_unchanged)) continue;
    for (const auto& [i, j] : found) {
      // Another toolkit renames the classes of its libraries.
      if (!same_toolkit || may_be_the_same(*then[i], *now[j]))
        pairs.push_back(paired(*then[i], *now[j]));
    }
  }
}

/// Without a device link, each file that uses a template has a copy of its own.
bool is_further_copy(const KnownKernel& added, const std::vector<KnownKernel>& before) {
  constexpr std::ptrdiff_t most_tried = 256;
  if (!added.stable.numbers.empty()) return false;
  const auto first = std::ranges::lower_bound(
      before, added.stable.name, {},
      [](const KnownKernel& one) -> const std::string& { return one.stable.name; });
  const auto last = first + std::min(before.end() - first, most_tried);
  return std::any_of(first, last, [&](const KnownKernel& one) {
    return one.kernel->arch == added.kernel->arch && one.stable.name == added.stable.name &&
           one.kernel->source != added.kernel->source && one.signature == added.signature &&
           has_same_figures(one, added);
  });
}

}  // namespace

std::vector<KernelPair> match_kernels(const Snapshot& before, const Snapshot& after) {
  std::vector<KnownKernel> earlier = known_kernels(before);
  std::vector<KnownKernel> later = known_kernels(after);
  std::vector<KernelPair> pairs;
  for (const Likeness& likeness : likenesses) {
    // Most kernels are paired by their whole names, and never need this.
    for (auto* side : {&earlier, &later}) {
      for (KnownKernel& one : *side) {
        if (likeness.types && !one.paired && one.types.empty())
          one.types = named_types_of(one.stable.name);
      }
    }
    pair_by(likeness, earlier, later, before.toolkit == after.toolkit, pairs);
  }
  for (const KnownKernel& one : earlier) {
    if (!one.paired) pairs.push_back({.before = one.kernel});
  }
  for (const KnownKernel& one : later) {
    if (!one.paired)
      pairs.push_back({.after = one.kernel, .known_copy = is_further_copy(one, earlier)});
  }
  std::ranges::stable_sort(pairs, {}, [](const KernelPair& pair) {
    const Snapshot::Kernel& named = pair.after != nullptr ? *pair.after : *pair.before;
    return std::tie(named.name, named.arch);
  });
  return pairs;
}

}  // namespace cuda_budget
