// The changes that may bring a kernel within its budget. Each kind is one file of this folder, and
// reads only source text. Whether a change helps is for an experiment to say.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "model/resource.hpp"
#include "model/where.hpp"
#include "source/outline.hpp"

namespace cuda_budget {

/// The least change that makes sense by itself.
struct CodeChange {
  std::string action;   ///< As in "__restrict__ on".
  std::string subject;  ///< As in "weights". Those of one action are listed together.
  std::vector<Edit> edits = {};
  Effect effect = Effect::same;
  std::string condition = {};
  std::string flag = {};
  bool operator==(const CodeChange&) const = default;
};
using CodeChanges = std::vector<CodeChange>;

/// Changes that are tried together. If they help, the search finds the fewest of them that do.
struct Candidate {
  CodeChanges changes;
  double promise = 0;  ///< From 0 to 1. The likeliest are tried first.
};
using Candidates = std::vector<Candidate>;

/// What a kernel's machine code has of one source line, with all that is inlined there.
struct LineUse {
  Size instructions = 0;
  Size doubles = 0;  ///< These are the line's own instructions in double precision.
  double share = 0;  ///< Its part of the figure that is over budget.
  double unrolled_share = 0;
  double indexing_share = 0;  ///< The part of the stack that it indexes at run time.
};

/// Where a kernel's code comes from.
struct EditScope {
  Resource resource = Resource::regs;
  std::vector<const Outline*> files;  ///< The user's own, which a patch may change.
  std::map<Location, LineUse> lines;
  std::set<std::string> called;  ///< The functions that are not inlined, without their scopes.
  Size instructions = 0;
  bool has_fast_math = false;
  std::string fast_math_flag;

  /// Returns the sum of what the lines of the range have.
  [[nodiscard]] LineUse use_of(const Outline& file, TokenRange range) const;
  /// Returns the functions that have a part in the kernel, and the kernel itself.
  [[nodiscard]] std::vector<std::pair<const Outline*, const WrittenFunction*>> functions() const;
};

/// Returns every kind's candidates, the likeliest first.
Candidates candidates_in(const EditScope& scope);

Candidates less_unrolling(const EditScope& scope);
Candidates more_unrolling(const EditScope& scope);
Candidates other_inlining(const EditScope& scope);
Candidates restricted_pointers(const EditScope& scope);
Candidates single_precision(const EditScope& scope);
Candidates narrow_indices(const EditScope& scope);
Candidates fast_math(const EditScope& scope);

/// Lets ptxas spill the kernel's registers to shared memory. There is none if the kernel is not the
/// user's.
CodeChanges shared_spilling(const EditScope& scope);

/// Moves a `__constant__` variable to `__device__` memory, in its definition and its `extern`
/// declarations.
CodeChange out_of_constant_memory(const std::vector<const Outline*>& files, const std::string& name,
                                  const Location& declared_at);

/// Makes a header's `__constant__` variable `extern`, and defines it at the end of `home`. `name`
/// has its namespaces. There are no edits if the declaration is not a plain one.
CodeChange defined_once(const Outline& header, const Outline& home, const std::string& name,
                        const Location& declared_at);

/// Returns the most that any of the changes does to results.
Effect effect_of(const CodeChanges& changes);
Words conditions_of(const CodeChanges& changes);

/// Returns the changes in words, as "#pragma unroll 1 at k.cu:3, and __restrict__ on a and b".
std::string describe(const CodeChanges& changes);
std::vector<Edit> edits_of(const CodeChanges& changes);
/// Returns `k.cu:3`.
std::string short_place(const Outline& file, std::size_t token);
/// Whether two sets of changes can be made together.
bool are_compatible(const CodeChanges& first, const CodeChanges& second);

}  // namespace cuda_budget
