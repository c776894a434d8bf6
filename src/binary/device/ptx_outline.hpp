// Cuts PTX text into functions and statements, and gives each statement its source line.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/code/ptx_body.hpp"

namespace cuda_budget {

/// Where the parts of a function's definition lie. The views point into the PTX text.
struct PtxDefinition {
  std::string_view mangled;
  bool kernel = false;
  std::string_view directives;  ///< What lies between the parameters and the body.
  std::string_view body;
};

struct PtxOutline {
  std::vector<PtxDefinition> functions;
  std::vector<std::string_view> constants;        ///< The names of the `.const` variables.
  std::map<std::string_view, std::string> files;  ///< The paths, by the number that `.loc` gives.
  std::map<std::string_view, std::string> names;  ///< The inlined functions' names, by label.

  /// Null if the text defines no such function. It matches names as `find_function` does.
  [[nodiscard]] const PtxDefinition* find(std::string_view mangled) const;
};

/// The outline borrows from `text`.
PtxOutline outline_ptx(std::string_view text);

struct PtxStatement {
  std::string_view opcode;
  std::vector<std::string_view> operands;  ///< Its words and marks, without the commas.
  std::size_t chain = 0;                   ///< Its place in `PtxStatements::chains`.
};

struct PtxStatements {
  std::vector<PtxStatement> statements;
  std::vector<SourceChain> chains{
      1};  ///< The first is empty, and the second is the function's own.
};

PtxStatements statements_of(const PtxOutline& outline, const PtxDefinition& function);

/// The attributes that the directives of a kernel stand for.
LaunchAttributes attributes_of(const PtxDefinition& kernel);

/// `text` with other attributes for `kernel`, which must come from the outline of `text`.
std::string with_attributes(std::string_view text, const PtxDefinition& kernel,
                            const LaunchAttributes& attributes);

}  // namespace cuda_budget
