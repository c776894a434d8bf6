// Searches the versions of the sources for the steps in which a figure grew, and each step for its
// hunks.
#pragma once

#include "blame/bisection.hpp"
#include "blame/blame.hpp"
#include "blame/hunks.hpp"
#include "blame/versions.hpp"

namespace cuda_budget {

class HistorySearch {
 public:
  HistorySearch(const Regression& regression, Meter& meter, const Git& git, std::string head,
                std::function<bool()> may_go_on);

  /// Searches from a commit of HEAD's ancestry up to the work tree, and adds to `blame`. With no
  /// commit, it goes back as far as it must.
  SearchEnd search_since(const std::string& commit, Blame& blame);
  /// Whether the committed sources are within the limit, so that older commits do not matter.
  bool is_head_good();

 private:
  /// The figure is worse at `last` than at the first of `commits`, which leads to it.
  struct Growth {
    Words commits;
    [[nodiscard]] const std::string& first() const { return commits.front(); }
    [[nodiscard]] const std::string& last() const { return commits.back(); }
  };

  Variant variant_of(FileTexts version);
  Reading read(const FileTexts& version);
  const Reading& read_commit(const std::string& commit);
  Bisection bisection_of(const Words& line);
  std::vector<Growth> growth_along(const Words& line, Bisection& bisection, std::size_t first);
  std::vector<Growth> growth_behind_merge(const Growth& growth);
  std::vector<Hunk> least_hunks(const Growth& growth, const Changes& changes, Reading& alone);
  std::string commit_of(const Hunk& hunk, const ChangedFile& file, const Growth& growth);
  void add_culprits(const Growth& growth, Blame& blame);

  const Regression* regression_;
  Meter* meter_;
  Versions versions_;
  std::string head_;
  std::function<bool()> may_go_on_;
  std::map<std::string, Reading> readings_;
};

}  // namespace cuda_budget
