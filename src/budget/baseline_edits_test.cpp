// A baseline fails exactly when growth was planted, whatever harmless edits come with it.
#include <random>

#include "render/text.hpp"
#include "unit/edited_project.hpp"

namespace cuda_budget {
namespace {

constexpr const char* lambda_kernel = "each<step()::{lambda(int)#}>";

class RandomEditor {
 public:
  explicit RandomEditor(unsigned seed) : random_(seed) {
    for (Size i = 0, files = 2 + below(3); i < files; ++i) {
      OutlinedFile& file = project.files.emplace_back(OutlinedFile{fresh("src/file") + ".cu"});
      for (const std::string& name :
           {fresh("plain"), fresh("cub::@::scan") + "<cub::@::Policy>", fresh("tile") + "<1>",
            std::string("(anonymous namespace)::run")}) {
        file.kernels.push_back({name, 8 + (8 * below(4))});
      }
      for (Size n = below(4); n > 0; --n)
        file.kernels.push_back({lambda_kernel, 8 + (8 * below(3)), 0, fresh("")});
      for (Size n = 1 + below(3); n > 0; --n)
        file.tables.emplace_back(fresh("table"), 2 + below(500));
    }
  }

  void edit_harmlessly() {
    OutlinedFile& file = any(project.files);
    switch (below(9)) {
      case 0:
        file.path = fresh("/elsewhere/") + "/" + Path(file.path).filename().string();
        break;
      case 1:
        file.path = fresh("renamed") + ".cu";
        break;
      case 2:
        std::ranges::shuffle(file.kernels, random_);
        std::ranges::shuffle(file.tables, random_);
        break;
      case 3:
        file.kernels.insert(
            file.kernels.begin() + static_cast<std::ptrdiff_t>(below(file.kernels.size())),
            {below(2) == 0 ? lambda_kernel : fresh("light"), 8, 0, fresh("")});
        break;
      case 4:
        project.archs = {{80}, {90}};
        break;
      case 5:
        file.tables.emplace_back(fresh("cuda::std::__4::tag"), 1);
        break;
      case 6:
        move_table(file, any(project.files));
        break;
      case 7:
        std::ranges::shuffle(project.files, random_);
        break;
      default:
        project.files.push_back({fresh("added") + ".cu", {{fresh("light")}}});
    }
  }

  /// It comes before the edits, so that it is something of the baseline's that grows.
  void plant_growth() {
    OutlinedFile& file = any(project.files);
    if (below(3) == 0) {
      any(file.tables).second += 64;
      return;
    }
    OutlinedKernel& kernel = any(file.kernels);
    kernel.name = replace_all(kernel.name, "<1>", "<200>");
    kernel.code = fresh("");
    // A lambda that has just the figures and code checksum of a new one is known by having doubled.
    (below(2) == 0 ? kernel.registers : kernel.stack) += 48;
  }

  Size below(Size count) { return random_() % count; }
  OutlinedProject project;

 private:
  template <class T>
  T& any(std::vector<T>& list) {
    return list[below(list.size())];
  }
  std::string fresh(const std::string& stem) { return stem + std::to_string(++names_); }
  static void move_table(OutlinedFile& from, OutlinedFile& to) {
    if (from.tables.empty() || &from == &to) return;
    to.tables.push_back(from.tables.back());
    from.tables.pop_back();
  }

  std::mt19937 random_;
  Size names_ = 0;
};

TEST(BaselineEdits, FailsExactlyWhenGrowthWasPlanted) {
  for (unsigned seed = 0; seed < 400; ++seed) {
    RandomEditor editor(seed);
    const std::string baseline = editor.project.baseline();
    const bool planted = seed % 2 == 1;
    if (planted) editor.plant_growth();
    for (Size edits = 1 + editor.below(6); edits > 0; --edits) editor.edit_harmlessly();
    const Report report = editor.project.against(baseline);
    ASSERT_EQ(report.verdict == Verdict::fail, planted)
        << "seed " << seed << "\n"
        << baseline << editor.project.baseline() << findings_text(report.findings, {}, 3);
  }
}

TEST(BaselineEdits, ARetunedTemplateIsComparedAndBothAreNamed) {
  const OutlinedProject before{{{"k.cu", {{"blur<1, float>", 8}, {"blur<4, int>", 60}}}}};
  const OutlinedProject after{{{"k.cu", {{"blur<200, float>", 54}, {"blur<4, int>", 60}}}}};
  const std::string said = findings_text(after.against(before.baseline()).findings, {}, 3);
  EXPECT_TRUE(contains(said, "'blur<200, float>' is 46 registers over")) << said;
  EXPECT_TRUE(contains(said, "where it was 'blur<1, float>': 8 to 54 registers")) << said;
}

TEST(BaselineEdits, WhatIsOnlyAddedStaysNew) {
  OutlinedProject project{{{"k.cu", {{"blur<1>"}, {lambda_kernel}}}}};
  const std::string baseline = project.baseline();
  project.files[0].kernels = {
      {"blur<1>"}, {"blur<200>", 54}, {lambda_kernel, 90, 800, "ffff"}, {lambda_kernel}};
  project.files.push_back({"more.cu", {}, {{"table", 60000}}});
  EXPECT_TRUE(summary_line(project.against(baseline))
                  .ends_with("new: blur<200>, each<step()::{lambda(int)#1}>, more.cu\n"));
  EXPECT_EQ(project.against(baseline).verdict, Verdict::pass);
  const Report strict = project.against(baseline, {"BASELINE base.json NO_NEW"});
  EXPECT_EQ(std::ranges::count(strict.violations, Breach::added, &Violation::breach), 3);
}

TEST(BaselineEdits, FilesThatTradeNamesKeepTheirKernels) {
  OutlinedProject project{
      {{"a.cu", {{"run", 8}}, {{"small", 8}}}, {"b.cu", {{"run", 64}}, {{"large", 800}}}}};
  const std::string baseline = project.baseline();
  std::swap(project.files[0].path, project.files[1].path);
  EXPECT_EQ(project.against(baseline, {"BASELINE base.json NO_NEW"}).verdict, Verdict::pass);
}

TEST(BaselineEdits, ATableThatGrowsOnItsWayToANewFileFails) {
  OutlinedProject project{{{"a.cu", {{"run"}}, {{"table", 100}}}}};
  const std::string baseline = project.baseline();
  project.files = {{"a.cu", {{"run"}}}, {"b.cu", {}, {{"table", 60000}}}};
  EXPECT_TRUE(contains(project.against(baseline).findings.at(0).headline, "59,900 bytes over"));
}

}  // namespace
}  // namespace cuda_budget
