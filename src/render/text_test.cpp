#include "render/text.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

TEST(TerminalText, AFailureStartsWithALineToJumpTo) {
  const Report report = report_on(sample_target(3000), {"CMEM 2K"});
  const TextStyle style{[](const Location& at) { return Location{"/src/" + at.file, at.line}; }};
  const std::string text = findings_text(report.findings, style, 3);
  EXPECT_EQ(
      split(text, '\n').at(0),
      "/src/CMakeLists.txt:1: error: app: constant memory is 952 bytes over budget [CMEM, sm_80]");
  EXPECT_TRUE(contains(text, "  3,000   100%  table")) << text;
}

TEST(TerminalText, APassIsOneLine) {
  EXPECT_EQ(summary_line(report_on(sample_target(), {"CMEM 2K"})),
            "cuda-budget: app: ok; constant memory 1,000 of 2,048; registers 32 of 255\n");
}

TEST(TerminalText, TagObjectsAloneGetNoTable) {
  Measured measured = sample_target(1);
  const auto overview = [&] {
    return sections_text(overview_sections(report_on(measured, {}), {}), {});
  };
  EXPECT_TRUE(contains(overview(), "Constant memory of"));
  measured.modules[0].constant.symbols[0].name = "thrust::placeholders::_1";
  EXPECT_FALSE(contains(overview(), "Constant memory of"));
}

TEST(TerminalText, NamesCannotSteerTheTerminal) {
  Measured measured = sample_target();
  measured.modules[0].kernels[0].name = "a\033[2J";
  const std::string text = sections_text(overview_sections(report_on(measured, {}), {}), {});
  EXPECT_TRUE(contains(text, "a\\x1b[2J")) << text;
  EXPECT_FALSE(contains(text, "\033"));
}

TEST(Text, VisualStudioGetsTheFormThatItJumpsTo) {
  Finding finding;
  finding.severity = Severity::error;
  finding.at = Location{"C:/My Work/k.cu", 12};
  finding.headline = "too large";
  finding.notes = {{Location{"k.cuh", 3}, "here"}};
  EXPECT_EQ(findings_text({finding}, {{}, false, true}, 1),
            "C:\\My Work\\k.cu(12): error: too large\nk.cuh(3): note: here\n");
}

}  // namespace

}  // namespace cuda_budget
