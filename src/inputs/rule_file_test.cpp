#include "inputs/rule_file.hpp"

#include <gtest/gtest.h>

#include "support/error.hpp"

namespace cuda_budget {
namespace {

std::string error_of(std::string_view text, const Path& file = "r.toml") {
  try {
    parse_rule_file(text, file);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(RuleFile, EachTableIsOneRule) {
  const auto rules = parse_rule_file(
      "\xEF\xBB\xBF[[rule]]\r\ncmem = \"60K\"\r\nbaseline = 'b/x.json'\r\nguard = ['regs']\r\n\r\n"
      "[[rule]] # wide\r\nkernels = [\"gemm<*>\", \"k\"]\r\nregs = 255\r\nwarn_only = "
      "true\r\narchs = 90\r\nexempt = false",
      resolve("/p/r.toml"));
  ASSERT_EQ(rules.size(), 2U);
  EXPECT_EQ(rules[0].limits[Resource::cmem].value_or(Limit{}).value, 61440);
  EXPECT_EQ(rules[0].baseline, resolve("/p/b/x.json"));
  EXPECT_EQ(rules[1].kernels, (Words{"gemm<*>", "k"}));
  EXPECT_TRUE(rules[1].warn_only && !rules[1].exempt && !rules[1].covers(Arch{80}));
  EXPECT_EQ(rules[1].at, (Location{resolve("/p/r.toml").string(), 6}));
}

TEST(RuleFile, AProjectFileHasThemUnderItsOwnHeading) {
  EXPECT_EQ(parse_rule_file("[project]\nname = 'x'\n[[tool.cuda-budget.rule]]\nregs = 1",
                            "pyproject.toml")
                .size(),
            1U);
  EXPECT_EQ(error_of("[tool.cuda-budget]\nregs = 1", "pyproject.toml"),
            "pyproject.toml:2: \"regs\" stands outside a rule. Start each rule with "
            "[[tool.cuda-budget.rule]]");
}

TEST(RuleFile, AMistakeIsCitedByItsLine) {
  EXPECT_TRUE(error_of("[[rule]]\n\nregz = 4").starts_with("r.toml:3: unknown key \"regz\""));
  EXPECT_TRUE(error_of("[[rule]]\nregs = 4\ncmem = 60K").starts_with("r.toml:3: "));
  EXPECT_TRUE(
      error_of("[[rule]]\ncmem = 1\nregs = -4").starts_with("r.toml:3: regs takes a whole number"));
  EXPECT_EQ(error_of("[[rule]]\nregs = 4\nno-new = true"),
            "r.toml:3: no-new needs baseline in the same rule");
  EXPECT_EQ(error_of("[[rule]]\nregs = [4]"), "r.toml:2: regs takes one value, and no list");
  EXPECT_EQ(error_of("[[rule]]\nregs = 4\nkernels = []"), "r.toml:3: kernels needs a value");
  EXPECT_EQ(error_of("[[rule]]\nregs = ''"),
            "r.toml:2: regs takes a number, or a text that is not empty");
  EXPECT_EQ(error_of("# nothing"), "r.toml has no rule. Start each with [[rule]]");
}

TEST(RuleFile, WhatIsWrittenReadsBack) {
  const std::string text =
      rule_as_toml({"KERNELS", "f<\"a\">", "SMEM", "1K", "REGS", "32", "WARN_ONLY"});
  EXPECT_EQ(text,
            "[[rule]]\nkernels = [\"f<\\\"a\\\">\"]\nsmem = \"1K\"\nregs = 32\nwarn-only = true\n");
  EXPECT_EQ(parse_rule_file(text, "r.toml").at(0).kernels, Words{"f<\"a\">"});
}

}  // namespace
}  // namespace cuda_budget
