#include "lines/line_activity.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

/// Returns the spaces that one instruction reads, writes or changes atomically.
Words accesses_of(const std::string& opcode) {
  MachineCode code;
  code.chains = {{}, {{{"k.cu", 1}, ""}}};
  code.instructions.emplace_back().opcode = opcode;
  code.instructions.back().chain = 1;
  code.routines = {{"k", 0, 1}};
  LineTally tally([](const std::string& /*file*/) { return Owner::user; });
  tally.add_instructions(ControlFlow(code), {});
  Words found;
  for (const LineActivity& line : tally.lines()) {
    for (const LineActivity::Accesses& each : line.memory)
      found.push_back(formatted("{} {}{}{}", each.space, each.loads, each.stores, each.atomics));
  }
  std::ranges::sort(found);
  return found;
}

TEST(LineActivity, BulkCopiesAndClusterAndTensorAccessesAreCounted) {
  EXPECT_EQ(accesses_of("UBLKCP.S.G"), (Words{"global 100", "shared 010"}));
  EXPECT_EQ(accesses_of("UBLKCP.G.S"), (Words{"global 010", "shared 100"}));
  EXPECT_EQ(accesses_of("UBLKRED.G.S.ADD"), (Words{"global 001", "shared 100"}));
  EXPECT_EQ(accesses_of("UTMAREDG.2D.ADD"), (Words{"global 001", "shared 100"}));
  EXPECT_EQ(accesses_of("STAS"), Words{"shared 010"});
  EXPECT_EQ(accesses_of("REDAS.ADD"), Words{"shared 001"});
  EXPECT_EQ(accesses_of("LDGMC.E.ADD"), Words{"global 100"});
  EXPECT_EQ(accesses_of("SURED.D.ADD"), Words{"surface 001"});
  EXPECT_EQ(accesses_of("LDTM.x4"), Words{"tensor 100"});
  EXPECT_EQ(accesses_of("LDGDEPBAR"), Words{});
}

TEST(LineActivity, ShortGapsAreFilledAndIndentationIsKept) {
  std::vector<LineActivity> lines;
  for (const Location& at : {Location{"k.cu", 2}, {"k.cu", 5}, {"k.cu", 40}, {"lib.h", 9}})
    lines.emplace_back().at = at;
  const auto read = [](const Location& at) {
    return at.file == "k.cu" ? std::optional<std::string>("\t  x;") : std::nullopt;
  };
  lines = with_source(lines, read);
  std::vector<Size> numbers;
  for (const LineActivity& line : lines) numbers.push_back(line.at.line.value_or(0));
  EXPECT_EQ(numbers, (std::vector<Size>{1, 2, 3, 4, 5, 6, 7, 38, 39, 40, 41, 42, 9}));
  EXPECT_EQ(lines.front().text, "x;");
  EXPECT_EQ(lines.front().indent, 6U);
}

}  // namespace
}  // namespace cuda_budget
