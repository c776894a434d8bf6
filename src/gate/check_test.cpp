// The states of the gate, reached with no CMake and no compiler. The target is a real archive or
// object, and the tests stand in for the build tool.
#include "gate/check.hpp"

#include "gate/after_configure.hpp"
#include "gate/past_builds.hpp"
#include "gate/receipt.hpp"
#include "gate/store.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

/// The target `app`, whose file has a constant table of 1,000 bytes.
class Gate : public testing::Test {
 protected:
  void SetUp() override { link(); }

  [[nodiscard]] Path output() const { return build_.path() / "app"; }
  [[nodiscard]] StatePaths state() const { return StatePaths::of_build(build_.path()); }
  void link() const { write_atomically(output(), read_file(sample_binary("whole.o"))); }

  /// Does as CMake: first it says what it has configured, and then it writes the plan.
  const Plan& configure(const std::string& rule, const std::string& more = {}) {
    const std::string start = formatted(
        "name app\nmode ERROR\ncall {0}/CMakeLists.txt\ncall-folder {0}\ncall-written app;{1}\n"
        "call-arguments {1}\n{2}",
        build_.path().string(), replace_all(rule, " ", ";"), more);
    write_atomically(state().configured(), "single-config\n" + start + "end\n");
    EXPECT_TRUE(after_configure(state()));
    const Path file = state().folder() / "single-config/app.plan";
    write_atomically(TargetPaths(file).shared_libraries(), "");
    write_atomically(file, formatted("{0}target app\nsource {1}\nbuild {1}\nfile app\nend\n", start,
                                     build_.path().string()));
    return plan_ = read_plan(file);
  }

  /// Returns whether the step lets the build go on, and keeps what it printed.
  bool passes(const std::function<bool()>& step) {
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const bool passed = step();
    said_ = testing::internal::GetCapturedStdout();
    said_ += testing::internal::GetCapturedStderr();
    return passed;
  }
  bool last_command() {
    return passes([&] { return check_at_last_command(plan_, nullptr, &probes_); });
  }
  bool rule() {
    return passes([&] { return check_by_rule(plan_, &probes_); });
  }
  bool finish() {
    return passes([&] { return finish_build(plan_.paths.plan().parent_path()); });
  }
  [[nodiscard]] const std::string& said() const { return said_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] bool ran_a_probe() const { return !probes_.commands.empty(); }

 private:
  TemporaryFolder build_;
  Plan plan_;
  ScriptedRunner probes_;
  std::string said_;
};

TEST_F(Gate, APassIsToldOnceAndRunsNothing) {
  configure("CMEM 1000");
  EXPECT_TRUE(last_command());
  EXPECT_TRUE(contains(said(), "app: ok")) << said();
  EXPECT_TRUE(rule());
  EXPECT_EQ(said(), "");
  EXPECT_FALSE(ran_a_probe());
}

TEST_F(Gate, ABrokenLimitLeavesNoExecutableAndShowsInTheSummaryAtOnce) {
  configure("CMEM 999");
  EXPECT_FALSE(last_command());
  EXPECT_TRUE(contains(said(), "1 byte over budget")) << said();
  EXPECT_FALSE(is_file(output()));
  EXPECT_TRUE(contains(read_file(state().index()), "1 byte over budget"));
}

TEST_F(Gate, OnlyTheRuleJudgesABaseline) {
  configure("BASELINE base.json");
  EXPECT_TRUE(last_command());
  EXPECT_FALSE(rule());
  EXPECT_TRUE(contains(said(), "app_budget_accept")) << said();
  EXPECT_TRUE(is_file(output()));
  EXPECT_TRUE(passes([&] { return accept_baselines(plan()); }));
  EXPECT_TRUE(is_checked(plan()));

  const Path baseline = output().parent_path() / "base.json";
  write_atomically(baseline, replace_all(read_file(baseline), "1000", "100"));
  EXPECT_FALSE(rule());
  EXPECT_TRUE(contains(said(), "900 bytes")) << said();
}

TEST_F(Gate, TheFiguresOfTheLinkStandWhenAStepMovesOrReplacesItsOutput) {
  configure("CMEM 1000 BASELINE base.json");
  for (const bool replaced : {false, true}) {
    link();
    EXPECT_TRUE(last_command());
    remove_file(output());
    if (replaced) write_atomically(output(), read_file(sample_binary("host.o")));
    EXPECT_TRUE(passes([&] { return accept_baselines(plan()); })) << said();
    EXPECT_EQ(read_stored_report(plan()).value_or(Report{}).modules.at(0).constant.used, 1000U);
  }
}

TEST_F(Gate, ANewLimitRemovesAnExecutableButNotALibraryOfTheDefaultBuild) {
  configure("CMEM 1000");
  configure("CMEM 1000");
  EXPECT_TRUE(is_file(output()));
  configure("CMEM 2000", "type SHARED_LIBRARY\n");
  EXPECT_FALSE(is_file(output()));

  link();
  EXPECT_TRUE(last_command());
  configure("CMEM 999", "type SHARED_LIBRARY\n");
  EXPECT_FALSE(rule());
  EXPECT_TRUE(is_file(output()));
}

TEST_F(Gate, TheLastStepChecksAnExcludedTargetOnlyOnceItIsBuilt) {
  configure("BASELINE base.json", "in-all 0\nchecked-if-built 1\n");
  EXPECT_TRUE(finish());
  EXPECT_TRUE(contains(read_file(state().index()), "not built yet"));
  EXPECT_TRUE(last_command());
  EXPECT_FALSE(finish());
}

TEST_F(Gate, WarnModeLetsABreachPassButDoesNotKeepItAsTheLastPass) {
  configure("CMEM 999", "mode WARN\n");
  EXPECT_TRUE(last_command());
  EXPECT_TRUE(contains(said(), "warning: app:")) << said();
  EXPECT_FALSE(read_last_pass(plan()).has_value());
}

TEST_F(Gate, EachKindOfChangeUndoesWhatRestsOnIt) {
  configure("CMEM 1000");
  const Path folder = output().parent_path();
  const Basis basis{{folder / "a b.o"}, {folder / "libk.so"}, "linked", {folder / "base.json"}};
  const auto current_after_writing = [&](const Path& file) {
    write_receipt(plan(), {basis, Verdict::pass, Finality::final});
    write_atomically(file, "new");
    return read_receipt(plan()).current;
  };
  EXPECT_EQ(current_after_writing(output()), Current::verdict);
  EXPECT_EQ(current_after_writing(plan().paths.plan()), Current::figures);
  EXPECT_EQ(current_after_writing(plan().paths.report()), Current::figures);
  EXPECT_EQ(current_after_writing(basis.baselines[0]), Current::figures);
  EXPECT_EQ(current_after_writing(basis.shared_libraries[0]), Current::inputs);
  EXPECT_EQ(current_after_writing(basis.inputs[0]), Current::nothing);
  EXPECT_EQ(current_after_writing(plan().paths.receipt()), Current::nothing);
}

}  // namespace
}  // namespace cuda_budget
