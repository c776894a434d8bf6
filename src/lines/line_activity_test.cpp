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

}  // namespace
}  // namespace cuda_budget
