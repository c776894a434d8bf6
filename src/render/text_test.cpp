#include "render/text.hpp"

#include "os/command.hpp"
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

Finding finding_at_name(const std::string& line, Size column) {
  Finding finding;
  finding.at = Location{"k.cu", 12};
  finding.quote = Quote{line, column, 4};
  finding.rule = Location{"CMakeLists.txt", 3};
  finding.headline = "too large";
  return finding;
}

TEST(TerminalText, TheSourceLineIsShownOnceWithItsNameMarked) {
  Finding finding = finding_at_name("\t\tvoid\t/*é*/ blur(int n) {", 15);
  finding.notes = {
      {finding.at, "here.", finding.quote},
      {Location{"k.cu", 14}, "edit.\n+ #pragma unroll\n| for (;;)", Quote{"for (;;)"}}};
  EXPECT_EQ(findings_text({finding}, {}, 1),
            "k.cu:12:15: error: too large\n"
            "   12 | void /*é*/ blur(int n) {\n"
            "      |            ^~~~\n"
            "k.cu:12:15: note: here.\n"
            "k.cu:14:1: note: edit.\n"
            "  + #pragma unroll\n"
            "  | for (;;)\n"
            "CMakeLists.txt:3: note: the rule is here.\n");
}

TEST(TerminalText, ALongSourceLineKeepsThePartAroundItsName) {
  const std::string half(150, 'x');
  const std::string text = findings_text({finding_at_name(half + " blur " + half, 152)}, {}, 1);
  const auto lines = split(text, '\n');
  EXPECT_EQ(lines.at(1).find("blur"), lines.at(2).find("^~~~"));
  EXPECT_LE(lines.at(1).size(), 120U);
}

TEST(TerminalText, AFindingThatGetsOnlyAHeadlineSaysHowToSeeTheRest) {
  Finding finding;
  finding.summary = "details";
  TextStyle in_a_build;
  in_a_build.way_to_all = "run it again";
  EXPECT_FALSE(contains(findings_text({finding}, in_a_build, 1), "--top"));
  EXPECT_TRUE(findings_text({finding, finding}, in_a_build, 1)
                  .ends_with("1 finding above, run it again.\n"));
}

TEST(TerminalText, AdviceCanBePasted) {
  Finding finding;
  finding.notes = {{{}, "`cuda-budget fix BUILD_FOLDER` tries more."}};
  EXPECT_EQ(with_paths_in_advice({finding}, {"out/k.o", "my $dir"}).at(0).notes.at(0).text,
            "`cuda-budget fix out/k.o " + shell_word("my $dir") + "` tries more.");
}

TEST(TerminalText, ATableOfDeepPathsFitsANarrowTerminal) {
  const std::string file = "source/solvers/hydrodynamics/riemann/exact/details/flux_limiter.cuh:12";
  Table table;
  table.columns = {{"registers", Table::Kind::number},
                   {"declared at", Table::Kind::location},
                   {"filled at", Table::Kind::location},
                   {"what"},
                   {"held across"}};
  table.rows = {{"8", file, file, "state[5], in reconstruct, from k.cu:3", "a loop at k.cu:12"}};
  for (const std::size_t width : {60U, 80U, 120U}) {
    const std::string text = sections_text({{"", {}, table, {}}}, {{}, false, false, width});
    for (const auto line : split(text, '\n')) EXPECT_LE(line.size(), width) << text;
    EXPECT_TRUE(contains(text, "flux_limiter.cuh:12") && contains(text, "a loop")) << text;
  }
}

TEST(TerminalText, AWholeNameGoesUnderItsFiguresOnlyInATerminalThatIsTooNarrow) {
  Measured measured = sample_target();
  const std::string name(55, 'k');
  measured.modules[0].kernels[0].name = name;
  const Sections sections = overview_sections(report_on(measured, {}), {.top = View::all_rows});
  const auto text_in = [&](std::optional<std::size_t> columns) {
    TextStyle style;
    style.width = std::min(screen_width, columns.value_or(screen_width));
    style.terminal_columns = columns;
    return sections_text({{"", {}, sections.back().table, {}}}, style);
  };
  EXPECT_TRUE(contains(text_in(std::nullopt), "sm_80  " + name)) << text_in(std::nullopt);
  EXPECT_EQ(text_in(200), text_in(std::nullopt));
  EXPECT_TRUE(contains(text_in(100), "sm_80\n    kernel: " + name)) << text_in(100);
  for (const std::size_t columns : {80U, 100U}) {
    const std::string text = text_in(columns);
    EXPECT_TRUE(contains(text, name)) << text;
    for (const auto line : split(text, '\n')) EXPECT_LE(line.size(), columns) << text;
  }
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
