#include "budget/rule.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "model/module.hpp"
#include "names/short_names.hpp"
#include "stored/enum_names.hpp"
#include "support/error.hpp"
#include "support/limits.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// Digits, with at most one point between them. Unlike strtod it takes no notice of the locale.
std::optional<double> parse_decimal(std::string_view text) {
  const auto parts = split(text, '.');
  const auto is_digits = [](auto part) {
    return !part.empty() && part.size() <= 12 && std::ranges::all_of(part, is_digit);
  };
  if (parts.size() > 2 || !std::ranges::all_of(parts, is_digits)) return std::nullopt;
  const auto whole = static_cast<double>(parse_number(parts[0]).value_or(0));
  if (parts.size() == 1) return whole;
  return whole + static_cast<double>(parse_number(parts[1]).value_or(0)) /
                     std::pow(10.0, static_cast<double>(parts[1].size()));
}

double share_value(std::string_view keyword, const std::string& text) {
  const auto value = parse_percent(text);
  if (!value || *value <= 0 || *value > 100) {
    fail("{} takes a percentage above 0% and up to 100%, not \"{}\"", keyword, text);
  }
  return *value;
}

Size size_value(std::string_view keyword, const std::string& text) {
  const auto size = parse_size(text);
  if (!size) fail("{} takes a size such as 61440, 0xF000, 60K or 1.5M, not \"{}\"", keyword, text);
  return *size;
}

Limit limit_value(const ResourceInfo& resource, const std::string& text) {
  if (resource.scale == Scale::percent) return {share_value(resource.keyword, text)};
  if (text.ends_with('%')) {
    if (!resource.takes_percent) {
      fail("{} has no hardware limit to take \"{}\" of", resource.keyword, text);
    }
    return {share_value(resource.keyword, text), true};
  }
  if (resource.scale == Scale::bytes) {
    return {static_cast<double>(size_value(resource.keyword, text))};
  }
  const Size most = resource.scale == Scale::threads ? hardware::threads_per_block : 9999;
  const auto count = std::ranges::all_of(text, is_digit) ? parse_number(text) : std::nullopt;
  const Size least = resource.scale == Scale::warnings || resource.scale == Scale::launches ? 0 : 1;
  if (!count || *count < least || *count > most) {
    fail("{} takes a whole number from {}{}, not \"{}\"", resource.keyword, least,
         resource.scale == Scale::threads ? " to 1024" : "", text);
  }
  return {static_cast<double>(*count)};
}

using Text = const std::string&;

void add_kernel_glob(Rule& rule, Text value) {
  if (parse_size(value) || parse_percent(value)) {
    fail("\"{}\" is a number, not a kernel name; is the keyword before it misspelt?", value);
  }
  rule.kernels.push_back(value);
}

void add_arch(Rule& rule, Text value) {
  const auto arch = Arch::parse(value);
  if (!arch) fail("ARCHS takes architectures such as 90, sm_90 or 90-real, not \"{}\"", value);
  rule.archs.push_back(*arch);
}

void add_gpu(Rule& rule, Text value) {
  const auto gpu = Arch::parse(value);
  if (!gpu) fail("RUNS_ON takes architectures such as 86 or sm_86, not \"{}\"", value);
  // A suffix belongs to code. Dropping it lets the list be CMAKE_CUDA_ARCHITECTURES.
  rule.runs_on.push_back({gpu->number});
}

/// Takes a keyword in either case, since flags are written in lower case.
const ResourceInfo* guardable_named(std::string_view name) {
  const auto found = std::ranges::find_if(resources(), [&](const ResourceInfo& resource) {
    return resource.can_be_guarded() &&
           lower(resource.keyword) == replace_all(lower(name), "-", "_");
  });
  return found == resources().end() ? nullptr : &*found;
}

const ResourceInfo& guardable(std::string_view keyword, std::string_view name) {
  if (const ResourceInfo* resource = guardable_named(name)) return *resource;
  Words known;
  for (const ResourceInfo& resource : resources()) {
    if (resource.can_be_guarded()) known.emplace_back(resource.keyword);
  }
  fail("{} takes a resource, not \"{}\". A baseline can guard {}.", keyword, name,
       join(known, " "));
}

void add_tolerance(Rule& rule, Text value) {
  const auto colon = value.find(':');
  if (colon == std::string::npos) {
    const auto share = parse_percent(value);
    if (!share) {
      fail("TOLERANCE takes a percentage such as 5%, or an amount such as REGS:4, not \"{}\"",
           value);
    }
    if (rule.tolerance > 0) fail("TOLERANCE is given twice");
    rule.tolerance = *share;
    return;
  }
  const ResourceInfo& resource = guardable("TOLERANCE", value.substr(0, colon));
  const std::string text = value.substr(colon + 1);
  Tolerance tolerance = rule.tolerances[resource.id].value_or(Tolerance{});
  const auto share = parse_percent(text);
  const auto whole = resource.scale == Scale::bytes ? parse_size(text) : parse_number(text);
  if (!share && !whole) {
    fail("TOLERANCE takes an amount or a percentage after {}:, not \"{}\"", resource.keyword, text);
  }
  // Occupancy is a percentage itself, so its amounts are points.
  (share && resource.scale != Scale::percent ? tolerance.percent : tolerance.amount) =
      share.value_or(static_cast<double>(whole.value_or(0)));
  rule.tolerances[resource.id] = tolerance;
}

void add_guard(Rule& rule, Text value) { rule.guarded.push_back(guardable("GUARD", value).id); }

constexpr auto modifier_table = std::to_array<Modifier>({
    {"KERNELS", Arity::several, add_kernel_glob},
    {"ARCHS", Arity::several, add_arch},
    {"DYNAMIC_SMEM", Arity::one,
     [](Rule& rule, Text value) { rule.dynamic_shared = size_value("DYNAMIC_SMEM", value); },
     "SIZE", "Shared memory given at launch"},
    {"WARN_AT", Arity::one,
     [](Rule& rule, Text value) { rule.warn_at = share_value("WARN_AT", value); }, "P%",
     "Warn on nearing a limit"},
    {"WARN_ONLY", Arity::none, [](Rule& rule, Text /*value*/) { rule.warn_only = true; }, "",
     "Warn in place of failing"},
    {"BASELINE", Arity::one, [](Rule& rule, Text value) { rule.baseline = value; }, "FILE",
     "Fail on growth over this file"},
    {"TOLERANCE", Arity::several, add_tolerance, "P%|REGS:N", "Growth that the baseline allows"},
    {"GUARD", Arity::several, add_guard, "RESOURCE", "The baseline guards only these"},
    {"NO_NEW", Arity::none, [](Rule& rule, Text /*value*/) { rule.no_new = true; }, "",
     "Fail on what the baseline does not know"},
    {"EXEMPT", Arity::none, [](Rule& rule, Text /*value*/) { rule.exempt = true; }, "",
     "Leave out the kernels that --kernels names"},
});

const Modifier* modifier_named(std::string_view keyword) {
  const auto found = std::ranges::find(modifier_table, keyword, &Modifier::keyword);
  return found == modifier_table.end() ? nullptr : &*found;
}

[[noreturn]] void refuse_keyword(const std::string& word, RuleStage stage) {
  if (stage == RuleStage::evaluated) fail("unknown keyword \"{}\"", word);
  Words known;
  for (const ResourceInfo& resource : resources()) known.emplace_back(resource.keyword);
  for (const Modifier& modifier : modifier_table) known.emplace_back(modifier.keyword);
  fail("unknown keyword \"{}\". The keywords are {}.", word, join(known, " "));
}

void check_combination(const std::set<std::string>& given, const Rule& rule) {
  const auto has = [&](std::string_view keyword) { return given.contains(std::string(keyword)); };
  const bool has_limit =
      std::ranges::any_of(resources(), [&](const auto& resource) { return has(resource.keyword); });
  if (has("EXEMPT") && !has("KERNELS")) fail("EXEMPT needs KERNELS in the same call");
  for (const char* modifier : {"TOLERANCE", "GUARD", "NO_NEW"}) {
    if (has(modifier) && !has("BASELINE")) fail("{} needs BASELINE in the same call", modifier);
  }
  for (const char* modifier : {"KERNELS", "ARCHS", "WARN_ONLY"}) {
    if (has(modifier) && !has_limit && !has("BASELINE") && !has("EXEMPT")) {
      fail("{} needs a limit in the same call", modifier);
    }
  }
  if (has("WARN_AT") && !has_limit) fail("WARN_AT needs a limit in the same call");
  for (const ResourceInfo& resource : resources()) {
    if (has("KERNELS") && (resource.of_module != nullptr || resource.of_target) &&
        has(resource.keyword)) {
      fail("{} limits a whole {}, so it cannot go with KERNELS", resource.keyword,
           resource.of_target ? "target" : "module");
    }
  }
  if (has("DYNAMIC_SMEM") && !has("THREADS") && !has("OCCUPANCY") &&
      !rule.guards(Resource::occupancy)) {
    fail("DYNAMIC_SMEM needs THREADS or OCCUPANCY in the same call");
  }
  for (const Resource resource : rule.guarded) {
    if (has("KERNELS") && !info(resource).per_kernel())
      fail("{} is a whole {}'s, so GUARD cannot name it with KERNELS", info(resource).keyword,
           info(resource).of_target ? "target" : "module");
  }
}

class RuleParser {
 public:
  RuleParser(const Words& words, RuleStage stage) : words_(&words), stage_(stage) {}

  Rule parse() && {
    while (at_ < words_->size()) {
      const std::string& word = (*words_)[at_++];
      if (is_keyword(word)) {
        read_keyword(word);
      } else if (is_expression(word)) {
        may_hide_keywords_ = true;
      } else if (!word.empty() && !may_hide_keywords_) {
        refuse_keyword(word, stage_);
      }
    }
    // `KERNELS a $<$<CONFIG:Release>:REGS;64>` is a sound rule that says nothing in Debug.
    const bool left_out =
        stage_ == RuleStage::evaluated && is_among("", *words_) && !rule_.has_limits();
    if (!left_out && !may_hide_keywords_) check_combination(given_, rule_);
    return narrowed_to_nothing_ ? Rule{} : rule_;
  }

 private:
  [[nodiscard]] bool is_expression(const std::string& word) const {
    return stage_ == RuleStage::as_written && contains(word, "$<");
  }
  [[nodiscard]] bool at_value(std::string_view keyword) const {
    if (at_ == words_->size()) return false;
    const std::string& word = (*words_)[at_];
    if (!is_keyword(word)) return true;
    // The values of GUARD are keywords too. One that a number follows starts a limit.
    const bool before_number = at_ + 1 < words_->size() && is_digit((*words_)[at_ + 1][0]);
    return keyword == "GUARD" && guardable_named(word) != nullptr && !before_number;
  }

  void read_keyword(const std::string& keyword) {
    const Modifier* modifier = modifier_named(keyword);
    const Arity arity = modifier != nullptr
                            ? modifier->arity
                            : arity_of(info(enum_named<Resource>(keyword).value_or(Resource{})));
    if (!given_.insert(keyword).second && arity != Arity::several)
      fail("{} is given twice", keyword);
    if (arity == Arity::none) {
      modifier->set(rule_, "");
      return;
    }
    // As written, an empty value is a variable that was never set.
    if (!at_value(keyword) || (stage_ == RuleStage::as_written && (*words_)[at_].empty()))
      fail("{} needs a value", keyword);
    bool any_value = read_value(keyword);
    while (arity == Arity::several && at_value(keyword) && !may_hide_keywords_ &&
           !is_expression((*words_)[at_])) {
      any_value |= read_value(keyword);
    }
    narrowed_to_nothing_ |= !any_value && (keyword == "KERNELS" || keyword == "ARCHS");
  }

  /// Returns false if the value is empty.
  bool read_value(const std::string& keyword) {
    const std::string& value = (*words_)[at_++];
    if (value.empty()) return false;
    if (is_expression(value) && keyword != "BASELINE") return true;
    if (const auto resource = enum_named<Resource>(keyword)) {
      const bool names_gpus = info(*resource).scale == Scale::gpus;
      if (names_gpus) add_gpu(rule_, value);
      rule_.limits[*resource] = names_gpus ? Limit{} : limit_value(info(*resource), value);
    } else {
      modifier_named(keyword)->set(rule_, value);
    }
    return true;
  }

  const Words* words_;
  RuleStage stage_;
  std::size_t at_ = 0;
  Rule rule_;
  std::set<std::string> given_;
  bool may_hide_keywords_ = false;
  bool narrowed_to_nothing_ = false;
};

}  // namespace

std::span<const Modifier> modifiers() { return modifier_table; }

bool Rule::has_limits() const {
  return std::ranges::any_of(
      resources(), [&](const ResourceInfo& resource) { return limits[resource.id].has_value(); });
}

bool Rule::guards(Resource resource) const {
  return guarded.empty() ? info(resource).guarded_by_default() : is_among(resource, guarded);
}

bool Rule::covers(const Arch& arch) const {
  return archs.empty() ||
         std::ranges::any_of(archs, [&](const Arch& filter) { return filter.selects(arch); });
}

bool Rule::covers_kernel(std::string_view name) const {
  return kernels.empty() || std::ranges::any_of(kernels, [&](const std::string& glob) {
           return glob_matches(glob, name) || is_shown_for(glob, name);
         });
}

bool Rule::covers_kernel(const Kernel& kernel) const {
  const auto names_overload = [&](const std::string& glob) {
    return is_shown_for(glob, kernel.name, kernel.signature);
  };
  return covers_kernel(kernel.name) || std::ranges::any_of(kernels, names_overload) ||
         (kernel.whole_name && covers_kernel(*kernel.whole_name));
}

std::optional<Size> parse_size(std::string_view text) {
  static const std::map<std::string, double> units = {
      {"k", 0x1p10},   {"kb", 0x1p10}, {"kib", 0x1p10}, {"m", 0x1p20},  {"mb", 0x1p20},
      {"mib", 0x1p20}, {"g", 0x1p30},  {"gb", 0x1p30},  {"gib", 0x1p30}};
  if (const auto plain = parse_number(text)) return text.size() <= 12 ? plain : std::nullopt;
  const auto letters = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto number = parse_decimal(text.substr(0, letters));
  const auto unit = units.find(lower(text.substr(letters)));
  if (!number || unit == units.end()) return std::nullopt;
  return static_cast<Size>(
      std::min(*number * unit->second, static_cast<double>(limits::declared_bytes)));
}

std::optional<double> parse_percent(std::string_view text) {
  return text.ends_with('%') ? parse_decimal(text.substr(0, text.size() - 1)) : std::nullopt;
}

bool is_keyword(std::string_view word) {
  return enum_named<Resource>(word) || modifier_named(word) != nullptr;
}

bool looks_like_tolerance(std::string_view word) {
  return word.ends_with('%') ||
         (contains(word, ":") && guardable_named(word.substr(0, word.find(':'))) != nullptr);
}

Rule parse_rule(const Words& arguments, RuleStage stage) {
  return RuleParser(arguments, stage).parse();
}

}  // namespace cuda_budget
