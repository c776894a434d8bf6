#include "render/markdown.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

TEST(Markdown, NamesStayTextInsideTables) {
  Measured measured = sample_target(3000);
  measured.modules[0].constant.symbols[0].name = "a|b<c>";
  const std::string text = findings_markdown(report_on(measured, {"CMEM 2K"}), 10);
  EXPECT_TRUE(text.starts_with("## CudaBudget: app: fail\n")) << text;
  EXPECT_TRUE(contains(text, "| 3,000 | 100% | `a\\|b<c>` |")) << text;
}

TEST(Markdown, AQuotedNameBecomesACodeSpanThatItCannotLeave) {
  EXPECT_EQ(sections_markdown({{"", {"the kernel's table 'a`<b>' is *big*"}, {}, {}}}),
            "the kernel's table `` a`<b> `` is &#42;big&#42;\n\n");
}

TEST(Markdown, ALongTextIsCutToFitAComment) {
  const std::string row = "| 1 | a row |\n";
  std::string text;
  while (text.size() < 2'000'000) text += row;
  const std::string fitted = fitted_markdown(text);
  EXPECT_LT(fitted.size(), 65'536U);
  EXPECT_TRUE(contains(fitted, row + "\nThe last 1,936,"));
  EXPECT_EQ(fitted_markdown(row), row);
}

}  // namespace

}  // namespace cuda_budget
