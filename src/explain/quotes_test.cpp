#include "explain/quotes.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

std::pair<Size, Size> marked(const std::string& headline, const std::string& line) {
  std::vector<Finding> findings(1);
  findings[0].at = Location{"k.cu", 1};
  findings[0].headline = headline;
  add_quotes(findings, [&](const Location& /*at*/) { return line; });
  const Quote quote = findings[0].quote.value_or(Quote{});
  return {quote.column, quote.length};
}

TEST(Quotes, TheColumnIsThatOfTheWholeName) {
  using Mark = std::pair<Size, Size>;
  EXPECT_EQ(marked("kernel 'ops::blur<a::B>' is", "  blurred_t blur(int);"), Mark(13, 4));
  EXPECT_EQ(marked("kernel '(anonymous namespace)::k' is", "void k();"), Mark(6, 1));
  EXPECT_EQ(marked("the kernel's void 'blur' is", "  void other();"), Mark(3, 0));
}

}  // namespace
}  // namespace cuda_budget
