#include "support/text.hpp"

#include <gtest/gtest.h>

#include "os/command.hpp"

namespace cuda_budget {
namespace {

TEST(Text, Numbers) {
  EXPECT_EQ(commas(0), "0");
  EXPECT_EQ(commas(999), "999");
  EXPECT_EQ(commas(1234567), "1,234,567");
  EXPECT_EQ(percent(100.0 / 3), "33.3%");
  EXPECT_EQ(percent(50), "50%");
  EXPECT_EQ(parse_number("0x100a8"), 65704U);
  for (const char* bad : {"", "0x", "-1", "1 ", "1.0", "99999999999999999999"}) {
    EXPECT_FALSE(parse_number(bad)) << bad;
  }
}

TEST(Text, GlobsTakeBracketsLiterally) {
  EXPECT_TRUE(glob_matches("ops::gemm<*>", "ops::gemm<float, 128>"));
  EXPECT_TRUE(glob_matches("*a?c*", "xxabxabc"));
  EXPECT_TRUE(glob_matches("k<int [3]>", "k<int [3]>"));
  EXPECT_FALSE(glob_matches("gemm*", "ops::gemm"));
  EXPECT_FALSE(glob_matches("*a", "ab"));
}

TEST(Text, ShellWords) {
  EXPECT_EQ(shell_words(R"(a "b c"'d\' e\ f "" "g\"\h")"),
            (Words{"a", "b cd\\", "e f", "", "g\"\\h"}));
}

TEST(Text, ChecksumIsTheStandardCrc) { EXPECT_EQ(checksum("123456789"), "cbf43926"); }

}  // namespace
}  // namespace cuda_budget
