#include "source/variables.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "names/names.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

/// One use of a variable.
struct VariableUse {
  const Outline* file = nullptr;
  const WrittenVariable* variable = nullptr;
  bool is_whole =
      false;  ///< It is the variable itself that is meant, and nothing that it points to.
  bool updates = false;      ///< The statement both reads and writes it.
  bool is_compound = false;  ///< It does so with an operator such as `+=`.

  [[nodiscard]] bool leads_elsewhere() const {
    const bool points = variable->is_pointer ? variable->extents.empty()
                                             : variable->argument > 0 && !variable->extents.empty();
    return variable->is_reference || (points && !is_whole);
  }
};

std::optional<VariableUse> first_variable_in(const Outline& file, TokenRange range) {
  for (std::size_t i = range.begin; i < range.end; ++i) {
    if (const WrittenVariable* variable = file.variable_at(i)) {
      // In `member[i]`, the index is not what is meant.
      if (file.has({range.begin, i}, {"["})) break;
      return VariableUse{&file, variable, i == range.begin && i + 1 == range.end};
    }
  }
  return std::nullopt;
}

/// Whether the `=` at `i` assigns, and is no part of a comparison.
bool is_assignment(const Outline& file, std::size_t i) {
  const bool shifts = file.at(i - 1) == file.at(i - 2);
  return file.at(i) == "=" && file.at(i + 1) != "=" && file.at(i - 1) != "=" &&
         file.at(i - 1) != "!" && (shifts || (file.at(i - 1) != "<" && file.at(i - 1) != ">"));
}

/// Inline PTX and the calls of `nvcuda::wmma` write a variable with no `=`.
std::optional<VariableUse> written_by_call(const Outline& file, TokenRange statement) {
  std::size_t open = file.find(statement, {"mma_sync", "load_matrix_sync", "fill_fragment"}) + 1;
  if (file.has(statement, {"asm", "__asm__"})) {
    for (open = statement.begin; open < statement.end && !file.at(open - 1).starts_with("\"=") &&
                                 !file.at(open - 1).starts_with("\"+");)
      ++open;
  }
  if (open >= statement.end) return std::nullopt;
  auto written = first_variable_in(file, {open, file.after(open)});
  if (written) written->updates = true;
  return written;
}

void add_targets(const Outline& file, TokenRange statement, std::vector<VariableUse>& targets) {
  for (std::size_t i = statement.begin; i < statement.end; i = file.after(i)) {
    const WrittenVariable* declared = file.variable_at(i);
    if (declared != nullptr && declared->name == i) {
      if (declared->initialiser.begin < declared->initialiser.end)
        targets.push_back({&file, declared, true});
      i = declared->initialiser.end;
    } else if (is_assignment(file, i)) {
      const bool is_compound = i > statement.begin && contains("+-*/%&|^<>", file.at(i - 1));
      auto target = first_variable_in(file, {statement.begin, is_compound ? i - 1 : i});
      // A null target stands for a member or a global.
      if (target) {
        target->is_compound = is_compound;
        target->updates =
            is_compound || file.has({i, statement.end}, {file.at(target->variable->name)});
      }
      targets.push_back(target.value_or(VariableUse{}));
      return;
    }
  }
  if (const auto written = written_by_call(file, statement)) targets.push_back(*written);
}

/// Returns the variable that a line assigns to, if it is only one.
std::optional<VariableUse> target_at(const Outline& file, std::uint64_t line) {
  const TokenRange range = file.statements_at(line);
  const auto opens_function = [&](std::size_t token) {
    return file.at(token) == "{" &&
           std::ranges::any_of(file.functions(), [&](const WrittenFunction& function) {
             return function.body.begin == token;
           });
  };
  std::vector<VariableUse> targets;
  for (std::size_t start = range.begin, end = 0; start < range.end; start = end) {
    end = start + 1;
    // A pragma, or a macro that stands for one, can lead a loop.
    if (file.at(end) == "for" || file.has({start, end}, {"else", "do", "{", "}"})) continue;
    if (file.has({start, end}, {"for", "while", "if", "_Pragma"}) ||
        (file.at(end) == "(" && file.at(file.after(end)) == "for")) {
      end = file.after(file.find({start, range.end}, {"("}));
      continue;
    }
    for (end = start; end < range.end && file.at(end) != ";" && !opens_function(end);)
      end = file.after(end);
    if (!opens_function(end)) add_targets(file, {start, std::min(end, range.end)}, targets);
    ++end;
  }
  const auto is_other = [&](const VariableUse& target) {
    return target.variable == nullptr || target.variable != targets.front().variable;
  };
  if (targets.empty() || std::ranges::any_of(targets, is_other)) return std::nullopt;
  return targets.back();
}

/// Returns what a line passes as one argument of `callee`.
std::optional<VariableUse> passed_at(const Outline& file, std::uint64_t line,
                                     const std::string& callee, std::size_t argument) {
  const std::string plain = without_template_arguments(callee);
  const TokenRange range = file.statements_at(line);
  const std::size_t name = file.find(range, {std::string_view(plain).substr(plain.rfind(':') + 1)});
  // Two calls on one line cannot be told apart.
  if (name == range.end || file.has({name + 1, range.end}, {file.at(name)})) return std::nullopt;
  const std::size_t open = file.find({name, range.end}, {"("});
  TokenRange passed{open + 1, open + 1};
  for (std::size_t count = 1; passed.end + 1 < file.after(open);
       passed.end = file.after(passed.end)) {
    if (file.at(passed.end) != ",") continue;
    if (count++ == argument) break;
    passed.begin = passed.end + 1;
  }
  auto found = first_variable_in(file, passed);
  if (found) found->is_whole = false;
  return found;
}

/// Follows references and pointers to the local variable in which they end, if they end in one.
std::optional<VariableUse> followed(std::optional<VariableUse> use, const SourceChain& chain,
                                    std::size_t frame,
                                    const VariableFinder::OutlineOf& outline_of) {
  constexpr int most_steps = 16;
  for (int step = 0; use && use->leads_elsewhere(); ++step) {
    const WrittenVariable& variable = *use->variable;
    if (step == most_steps) return std::nullopt;
    if (variable.argument == 0) {
      use = first_variable_in(*use->file, variable.initialiser);
      if (use) use->is_whole = false;
      continue;
    }
    const Outline* caller = ++frame < chain.size() ? outline_of(chain[frame].at.file) : nullptr;
    if (caller == nullptr) return std::nullopt;
    use = passed_at(*caller, chain[frame].at.line.value_or(0), chain[frame - 1].function,
                    variable.argument);
  }
  return use && !use->file->has(use->variable->type, {"__shared__", "static", "extern"})
             ? use
             : std::nullopt;
}

/// Returns the size of one element, if its type is built in.
std::optional<std::uint64_t> element_bytes(const VariableUse& use) {
  const auto is = [&](std::initializer_list<std::string_view> words) {
    return use.file->has(use.variable->type, words);
  };
  if (use.variable->is_pointer) return 8;
  if (is({"<"})) return std::nullopt;
  if (is({"double", "long", "size_t", "int64_t", "uint64_t"})) return 8;
  if (is({"short", "half", "__half", "int16_t", "uint16_t"})) return 2;
  if (is({"char", "bool", "int8_t", "uint8_t"})) return 1;
  return is({"float", "int", "unsigned", "int32_t", "uint32_t"}) ? std::optional(4U) : std::nullopt;
}

/// A slot of the stack includes the padding after its variable.
bool may_take(const VariableUse& use, std::uint64_t slot) {
  constexpr std::uint64_t most_padding = 15;
  std::uint64_t elements = 1;
  for (const std::string_view extent : split(use.variable->extents, '[')) {
    const auto count = extent.empty() ? 1 : parse_number(extent.substr(0, extent.size() - 1));
    if (!count || *count == 0 || *count > slot) return !count;
    elements *= *count;
    if (elements > slot) return false;
  }
  // An element of any other type has the size that would fill the slot best.
  const std::uint64_t bytes = elements * element_bytes(use).value_or(slot / elements);
  return bytes <= slot && slot <= bytes + most_padding;
}

NamedVariable named_after(const VariableUse& use) {
  const WrittenVariable& variable = *use.variable;
  return {std::string(use.file->at(variable.name)), variable.extents,
          use.file->place_of(variable.name), variable.extents.empty() && element_bytes(use)};
}

}  // namespace

std::optional<NamedVariable> VariableFinder::variable_of(const ValueSite& site) const {
  // The lowest rank wins.
  std::map<std::pair<int, std::size_t>, VariableUse> found;
  bool is_innermost = true;
  for (std::size_t frame = 0; frame < site.chain.size(); ++frame) {
    const Location& at = site.chain[frame].at;
    const Outline* file = outline_of_(at.file);
    if (file == nullptr) continue;
    const bool may_accumulate = std::exchange(is_innermost, false) && site.accumulates;
    const auto target = target_at(*file, at.line.value_or(0));
    const auto variable = followed(target, site.chain, frame, outline_of_);
    // What `sum += p[i]` loads is an operand, however long it is kept.
    if (!target || !variable || (site.is_load && target->is_compound)) continue;
    const bool is_result =
        frame < site.frames_left || (target->updates && (site.is_carried || may_accumulate));
    // An address is often computed on the line of the value that it leads to.
    const bool is_address =
        site.is_integer && !variable->variable->is_pointer &&
        variable->file->has(variable->variable->type, {"float", "double", "float2", "float3",
                                                       "float4", "double2", "half", "__half"});
    if (is_address || !(is_result || site.is_carried)) continue;
    // A helper that writes through a reference knows best. Otherwise the value goes by the name
    // that its last caller gives it.
    if (is_result && target->variable->argument > 0 && target->leads_elsewhere()) {
      found.emplace(std::pair(0, frame), *variable);
    } else {
      found.emplace(is_result ? std::pair(1, site.chain.size() - frame) : std::pair(2, frame),
                    *variable);
    }
  }
  return found.empty() ? std::nullopt : std::optional(named_after(found.begin()->second));
}

std::optional<NamedVariable> VariableFinder::variable_in_frame(const SourceChain& first_use,
                                                               const SourceChain& because,
                                                               std::uint64_t bytes) const {
  using Mentioned = std::map<const WrittenVariable*, VariableUse>;
  const auto mentioned_in = [&](const SourceChain& chain) {
    Mentioned all;
    for (std::size_t frame = 0; frame < chain.size() && all.empty(); ++frame) {
      const Outline* file = outline_of_(chain[frame].at.file);
      const TokenRange range =
          file != nullptr ? file->statements_at(chain[frame].at.line.value_or(0)) : TokenRange{};
      for (std::size_t i = range.begin; i < range.end; ++i) {
        const WrittenVariable* variable = file->variable_at(i);
        const auto use = variable != nullptr
                             ? followed(VariableUse{file, variable}, chain, frame, outline_of_)
                             : std::nullopt;
        if (!use || !may_take(*use, bytes)) continue;
        // Only an array, or a variable whose address is taken, is plainly in memory.
        if (!use->variable->extents.empty() || file->at(i - 1) == "&" ||
            use->variable != variable || (file->at(i + 1) == "." && file->at(i + 3) == "["))
          all.emplace(use->variable, *use);
      }
    }
    return all;
  };
  const Mentioned first = mentioned_in(first_use);
  const Mentioned indexed = mentioned_in(because);
  Mentioned both = first;
  both.insert(indexed.begin(), indexed.end());
  const auto prefer = [&](const auto& is_better) {
    if (std::ranges::any_of(both, is_better)) std::erase_if(both, std::not_fn(is_better));
  };
  // An array whose size may fit is better evidence than a struct of any size.
  prefer([](const auto& entry) { return !entry.first->extents.empty(); });
  prefer([&](const auto& entry) { return indexed.contains(entry.first); });
  prefer([&](const auto& entry) { return first.contains(entry.first); });
  return both.size() == 1 ? std::optional(named_after(both.begin()->second)) : std::nullopt;
}

std::vector<const WrittenLoop*> VariableFinder::loops_around(const Location& at) const {
  std::vector<const WrittenLoop*> loops;
  if (const Outline* file = outline_of_(at.file)) {
    for (const WrittenLoop& loop : file->loops()) {
      if (file->spans(loop.whole, at.line.value_or(0))) loops.push_back(&loop);
    }
  }
  return loops;
}

bool VariableFinder::are_one_statement(const Location& first, const Location& second) const {
  const Outline* file = first.file == second.file ? outline_of_(first.file) : nullptr;
  return file != nullptr &&
         file->spans(file->statements_at(first.line.value_or(0)), second.line.value_or(0));
}

std::size_t VariableFinder::operations_at(const Location& at) const {
  const Outline* file = outline_of_(at.file);
  const TokenRange range =
      file != nullptr ? file->statements_at(at.line.value_or(0)) : TokenRange{};
  std::size_t count = 0;
  for (std::size_t i = range.begin; i < range.end; ++i)
    count += file->has({i, i + 1}, {"[", "*", "/", "("}) ? 1U : 0U;
  return count;
}

}  // namespace cuda_budget
