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

TEST(TerminalText, VisualStudioGetsTheFormThatItJumpsTo) {
  Finding finding;
  finding.severity = Severity::error;
  finding.at = Location{"C:/My Work/k.cu", 12};
  finding.headline = "too large";
  finding.notes = {{Location{"k.cuh", 3}, "here"}};
  EXPECT_EQ(findings_text({finding}, {{}, false, true}, 1),
            "C:\\My Work\\k.cu(12): error: too large\nk.cuh(3): note: here\n");
}

std::string table_of_files(const Words& files) {
  Table table;
  table.columns = {{"symbol"}, {"declared at", Table::Kind::location}};
  for (const std::string& file : files) table.rows.push_back({std::string(50, 'x'), file});
  return sections_text({{"", {}, table, {}}}, {});
}

TEST(TerminalText, APathOutsideTheProjectLosesItsFirstFoldersToFit) {
  const std::string prefix =
      "/opt/spack/linux-x86_64/gcc-12.2.0/kokkos-4.4-abcdefghijklmnopqrstuvw";
  const std::string text = table_of_files({prefix + "/include/impl/View.hpp:12", "/usr/a/b.cuh:3"});
  EXPECT_TRUE(contains(text, "  .../include/impl/View.hpp:12\n")) << text;
  for (const auto line : split(text, '\n')) EXPECT_LE(line.size(), 120U);
  EXPECT_TRUE(contains(table_of_files({"/usr/include/a/b/c/d/e.cuh:3"}), "/usr/include/a/b/c/d/e"));
}

TEST(TerminalText, ALastColumnWithNoRoomGoesUnderItsRow) {
  Table table;
  table.columns = {{"registers", Table::Kind::number}, {"what"}, {"held across"}};
  table.rows = {{"8", std::string(100, 'x'), "a loop at k.cu:12"}, {"4", "y"}};
  const std::string text = sections_text({{"", {}, table, {}}}, {});
  const auto lines = split(text, '\n');
  EXPECT_EQ(trim(lines.at(2)), "held across: a loop at k.cu:12");
  EXPECT_EQ(trim(lines.at(3)), "4  y");
  for (const auto line : lines) EXPECT_LE(line.size(), 120U);
}

TEST(TerminalText, ShortenedPathsStillDiffer) {
  const std::string prefix = "/" + std::string(80, 'p');
  const std::string text =
      table_of_files({prefix + "/one/include/k.cuh:1", prefix + "/two/include/k.cuh:1"});
  EXPECT_TRUE(contains(text, ".../one/include/k.cuh:1\n")) << text;
  EXPECT_TRUE(contains(text, ".../two/include/k.cuh:1\n")) << text;
}

}  // namespace

}  // namespace cuda_budget
