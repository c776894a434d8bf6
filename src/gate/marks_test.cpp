#include "gate/marks.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

TEST(Marks, EachKindOfChangeUndoesWhatRestsOnIt) {
  const TemporaryFolder build;
  Plan plan;
  plan.paths = TargetPaths(StatePaths::of_build(build.path()).folder() / "single-config/app.plan");
  const Basis basis{{build.path() / "a b.o"},
                    {build.path() / "libk.so"},
                    "outline",
                    {build.path() / "base.json"}};
  EXPECT_FALSE(is_checked(plan));
  const auto what_holds_after_writing = [&](const Path& file) {
    write_mark(plan, basis, true);
    write_atomically(file, "new");
    const Mark mark = read_mark(plan);
    EXPECT_EQ(mark.basis.linked_code, "outline");
    return std::tuple(mark.inputs_hold, mark.figures_hold, is_checked(plan));
  };
  EXPECT_EQ(what_holds_after_writing(build.path() / "other"), std::tuple(true, true, true));
  EXPECT_EQ(what_holds_after_writing(plan.paths.report()), std::tuple(true, true, false));
  EXPECT_EQ(what_holds_after_writing(basis.baselines[0]), std::tuple(true, true, false));
  EXPECT_EQ(what_holds_after_writing(basis.shared_libraries[0]), std::tuple(true, false, false));
  EXPECT_EQ(what_holds_after_writing(basis.inputs[0]), std::tuple(false, false, false));
}

}  // namespace

}  // namespace cuda_budget
