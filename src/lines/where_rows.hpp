// Gathers the parts of a figure into rows, by the line of the user's that each part belongs to.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "model/where.hpp"
#include "source/variables.hpp"

namespace cuda_budget {

/// Whose a source file is. The user can act on the first kind, and knows the second best after it.
enum class Owner : std::uint8_t { user, library, toolkit };
using OwnerOf = std::function<Owner(const std::string& file)>;

/// The place in `chain` of the line to lead with: the innermost of those with the nearest owner.
std::size_t leading_frame(const SourceChain& chain, const OwnerOf& owner_of);

/// `inner`, which lies in the function `mangled`, followed by the chain of a call of that function.
SourceChain called_from(SourceChain inner, std::string_view mangled, const SourceChain& call);

void set_variable(WhereRow& row, const std::optional<NamedVariable>& variable);

class RowTally {
 public:
  explicit RowTally(OwnerOf owner_of) : owner_of_(std::move(owner_of)) {}

  /// Adds `row`, whose place is `chain`, to an earlier row with the same place, kind, label and
  /// variable.
  void add(WhereRow row, const SourceChain& chain);
  /// Adds an amount that has no line.
  void add_rest(Size amount, const std::string& what, RowKind kind = RowKind::rest);

  [[nodiscard]] Size total() const { return total_; }
  [[nodiscard]] const OwnerOf& owner_of() const { return owner_of_; }
  /// The largest come first.
  [[nodiscard]] std::vector<WhereRow> rows() const;

 private:
  using Key = std::tuple<std::vector<Location>, RowKind, std::optional<std::string>,
                         std::optional<Location>, std::optional<std::string>, Size>;

  OwnerOf owner_of_;
  std::map<Key, WhereRow> rows_;
  Size total_ = 0;
};

/// Keeps the `most` largest rows that have a line, and joins the others in one row. The rows stay
/// in order, and their sum is the same.
std::vector<WhereRow> largest_rows(const std::vector<WhereRow>& rows, std::size_t most);

/// Gives each row its amount among the rows of an earlier version. Lines move, so rows are matched
/// by their variable, function or text.
void add_amounts_before(std::vector<WhereRow>& rows, const std::vector<WhereRow>& earlier);

/// Parts the rows by their role, with the most registers first.
std::map<Size, std::vector<WhereRow>, std::greater<>> rows_by_role(
    const std::vector<WhereRow>& rows);

}  // namespace cuda_budget
