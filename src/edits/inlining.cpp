// A call keeps one copy of a function's code, and keeps its values apart from its caller's.
// Inlining saves what the calling convention takes, and keeps arguments off the stack.
#include "edits/candidate.hpp"
#include "support/lists.hpp"

#include <algorithm>

namespace cuda_budget {
namespace {

/// Puts `attribute` in place of the function's own, or else after its `__device__`.
CodeChanges with_inlining(const Outline& file, const WrittenFunction& function,
                          const std::string& attribute) {
  const TokenRange head{function.start, function.name};
  const std::size_t present = file.find(head, {"__noinline__", "__forceinline__"});
  const std::size_t device = file.find(head, {"__device__"});
  if (function.is_nested || file.at(present) == attribute || std::min(present, device) == head.end)
    return {};
  // `__forceinline__` also says `inline`, which a function in a header needs.
  const bool was_inline =
      file.at(present) == "__forceinline__" && !file.has(head, {"inline", "static"});
  Edit edit =
      present != head.end
          ? file.replacement({present, present + 1}, attribute + (was_inline ? " inline" : ""))
          : file.replacement({device, device + 1}, "__device__ " + attribute);
  CodeChange change{attribute + " on", std::string(file.at(function.name)), {std::move(edit)}};
  const std::size_t plain = file.find(head, {"inline"});
  if (attribute == "__forceinline__" && plain != head.end)
    change.edits.push_back({file.file(), file.offset_of(plain), file.offset_of(plain + 1), ""});
  return {change};
}

}  // namespace

Candidates other_inlining(const EditScope& scope) {
  Candidates found;
  Candidate all_inlined{{}, 0.7};
  for (const auto& [file, function] : scope.functions()) {
    if (scope.called.contains(std::string(file->at(function->name)))) {
      append(all_inlined.changes, with_inlining(*file, *function, "__forceinline__"));
      continue;
    }
    const LineUse use = scope.use_of(*file, function->body);
    const double size = std::min(
        1.0, static_cast<double>(use.instructions) / static_cast<double>(scope.instructions));
    constexpr double least_worth_a_call = 0.05;
    if (size >= least_worth_a_call)
      found.push_back({with_inlining(*file, *function, "__noinline__"),
                       size * (scope.resource == Resource::code ? 1.1 : 0.15)});
  }
  if (scope.resource != Resource::code) found.push_back(std::move(all_inlined));
  return found;
}

}  // namespace cuda_budget
