// An index of 64 bits takes two registers, and so does each sum or product of it.
#include "edits/candidate.hpp"

namespace cuda_budget {
namespace {

/// Returns the tokens of a type that say "64 bits". There are none for any other type.
TokenRange wide_part_of(const Outline& file, TokenRange type) {
  TokenRange wide{file.find(type, {"size_t", "ptrdiff_t", "int64_t", "uint64_t", "long"}),
                  type.end};
  if (wide.begin == type.end || file.has(type, {"<", "double", "constexpr", "__shared__"}))
    return {};
  for (wide.end = wide.begin + 1; file.at(wide.end) == "long" || file.at(wide.end) == "int";)
    ++wide.end;
  if (file.at(wide.begin - 1) == "::") wide.begin -= file.at(wide.begin - 2) == "std" ? 2U : 1U;
  if (file.at(wide.begin - 1) == "unsigned") --wide.begin;
  return wide;
}

/// A variable that is shifted or mixed is a hash or a mask, and needs all its bits.
bool is_used_as_index(const Outline& file, const WrittenVariable& variable) {
  bool is_used = false;
  for (std::size_t i = variable.name + 1; i < variable.scope.end; ++i) {
    if (file.at(i) != file.at(variable.name)) continue;
    const TokenRange near{i - 2, i + 3};
    if (file.has(near, {"^", "|"}) ||
        (file.has({i + 1, i + 2}, {"<", ">"}) && file.at(i + 1) == file.at(i + 2)))
      return false;
    is_used |= file.has({i - 1, i + 2}, {"[", "]", "+", "*", "<"});
  }
  return is_used;
}

}  // namespace

Candidates narrow_indices(const EditScope& scope) {
  Candidate all{{}, 0.4};
  for (const auto& [file, function] : scope.functions()) {
    // A parameter's type is part of the function's name, so only local variables are changed.
    std::map<std::size_t, std::vector<const WrittenVariable*>> declarations;
    for (const WrittenVariable& variable : file->variables()) {
      if (!function->is_nested && variable.argument == 0 && function->body.holds(variable.name))
        declarations[variable.type.begin].push_back(&variable);
    }
    for (const auto& [start, variables] : declarations) {
      const TokenRange wide = wide_part_of(*file, variables.front()->type);
      bool are_indices = wide.begin < wide.end;
      for (const WrittenVariable* variable : variables)
        are_indices = are_indices && !variable->is_pointer && !variable->is_reference &&
                      variable->extents.empty() && is_used_as_index(*file, *variable);
      if (!are_indices) continue;
      const char* narrow = file->has(wide, {"size_t", "uint64_t", "unsigned"}) ? "unsigned" : "int";
      all.changes.push_back({"32 bits for",
                             std::string(file->at(variables.front()->name)),
                             {file->replacement(wide, narrow)},
                             Effect::assumes,
                             "those indices, and all that is computed from them, fit in 32 bits"});
    }
  }
  return {all};
}

}  // namespace cuda_budget
