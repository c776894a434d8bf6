#include "lines/register_rows.hpp"

#include <gtest/gtest.h>

#include "lines/line_activity.hpp"
#include "os/command.hpp"

namespace cuda_budget {
namespace {

/// Builds machine code from lines such as `12<30 @P0 FADD R2, R3, R4`: line 12, inlined at line 30.
/// Lines from 900 on are a library's. The first operand is written, unless it is a store's address.
/// A branch names an instruction by its number, `name:` starts a routine, and `*` marks a spill.
MachineCode assemble(const Words& lines) {
  MachineCode code;
  code.routines.push_back({"kernel", 0, 0});
  for (const std::string& line : lines) {
    const auto count = static_cast<Index>(code.instructions.size());
    if (line.ends_with(':')) {
      code.routines.push_back({line.substr(0, line.size() - 1), count, count});
      continue;
    }
    const Words words = shell_words(line);
    Instruction& instruction = code.instructions.emplace_back();
    code.routines.back().end = count + 1;
    instruction.chain = static_cast<Index>(code.chains.size());
    SourceChain& chain = code.chains.emplace_back();
    for (const std::string_view text : split(words[0], '<')) {
      const Size number = parse_number(text).value_or(0);
      chain.push_back({{number >= 900 ? "library.h" : "k.cu", number}, "inner"});
    }
    chain.back().function.clear();
    std::size_t next = 1;
    instruction.spill = words[next] == "*";
    if (instruction.spill) ++next;
    if (words[next].starts_with('@')) instruction.guard = words[next++].substr(1);
    instruction.opcode = words[next++];
    for (std::size_t i = next; i < words.size(); ++i) {
      instruction.operands += (i == next ? "" : " ") + words[i];
      const auto reg = parse_number(between(words[i] + ",", "R", ",").value_or(""));
      if (reg)
        (i == next && !instruction.opcode.starts_with("ST") ? instruction.writes
                                                            : instruction.reads)
            .set(*reg);
    }
    if (instruction.opcode != "BRA") continue;
    instruction.targets = {static_cast<Index>(parse_number(words[next]).value_or(0))};
    instruction.operands = "`(.L)";
  }
  return code;
}

Owner owner_by_name(const std::string& file) {
  return file == "k.cu" ? Owner::user : Owner::library;
}

std::string in_short(const std::vector<WhereRow>& rows) {
  Words texts;
  for (const WhereRow& row : rows) {
    std::string text = formatted("{} {}", row.amount, row.what.value_or("at"));
    for (const Location& at : row.at) text += formatted(" {}", at.line.value_or(0));
    if (row.held_across) text += " across " + row.held_across.value_or("");
    texts.push_back(text);
  }
  return join(texts, "; ");
}

std::string rows_of(const Words& lines, Size registers) {
  const MachineCode code = assemble(lines);
  const ControlFlow flow(code);
  return in_short(register_rows(Liveness(flow), {}, registers, owner_by_name));
}

TEST(RegisterRows, RegistersBelongToTheLineThatFilledThem) {
  EXPECT_EQ(rows_of({"1 LDG R2", "1 LDG R3", "2 LDG R4", "3 STG R2, R3, R4", "4 EXIT"}, 8),
            "5 reserved; 2 at 1; 1 at 2");
}

TEST(RegisterRows, AWriteOnAnotherBranchIsNotTheOrigin) {
  // Line 3 is the last write of R2 by address, but that branch leaves before the peak.
  EXPECT_EQ(rows_of({"1 LDG R2", "2 @P0 BRA 5", "3 LDG R2", "3 STG R2", "3 EXIT", "4 LDG R3",
                     "5 STG R2, R3", "6 EXIT"},
                    2),
            "1 at 1; 1 at 4");
}

TEST(RegisterRows, CopiesAndLoopUpdatesAreFollowedBack) {
  EXPECT_EQ(rows_of({"1 LDG R5", "9 MOV R2, R5", "3 FMUL R2, R2, R2", "3 LDG R3", "3 STG R3",
                     "2 @P0 BRA 2", "4 STG R2", "5 EXIT"},
                    2),
            "1 at 1 across a loop; 1 at 3");
}

TEST(RegisterRows, ASumThatStartsAtZeroBelongsToItsUpdate) {
  EXPECT_EQ(rows_of({"1 MOV R2, 0x0", "3 LDG R3", "4 FADD R2, R2, R3", "2 @P0 BRA 1", "5 STG R2",
                     "6 EXIT"},
                    2),
            "1 at 3; 1 at 4");
}

TEST(RegisterRows, AGuardedWriteDoesNotKeepAnOldValueAlive) {
  // R2 is dead from line 2 to line 5, so the peak is the two registers of line 3.
  EXPECT_EQ(rows_of({"1 LDG R2", "2 STG R2", "3 LDG R3", "3 LDG R4", "4 STG R3, R4", "5 @P0 LDG R2",
                     "6 @!P0 LDG R2", "7 STG R2", "8 EXIT"},
                    3),
            "2 at 3; 1 reserved");
}

TEST(RegisterRows, TheUsersLineLeads) {
  EXPECT_EQ(rows_of({"901<7<950 LDG R2", "902<7<950 LDG R3", "960 STG R2, R3", "960 EXIT"}, 2),
            "2 at 7 950");
}

TEST(RegisterRows, AnEmbeddedCalleeAddsToWhatItsCallerKeeps) {
  EXPECT_EQ(rows_of({"1 LDG R20", "1 LDG R21", "1 LDG R22", "2 LDG R2", "3 CALL.REL `($kernel$f)",
                     "4 STG R20, R21, R22", "5 EXIT", "$kernel$f:", "10 LDG R3", "10 LDG R4",
                     "11 STG R2, R3, R4", "12 RET"},
                    6),
            "3 at 1 across f; 2 at 10 3; 1 at 2");
}

TEST(RegisterRows, ACallOutOfTheSectionTakesTheConventionsRegisters) {
  EXPECT_EQ(rows_of({"1 LDG R16", "2 CALL.ABS `(vprintf)", "3 STG R16", "4 EXIT"}, 24),
            "17 calling printf 2; 6 reserved; 1 at 1 across printf");
}

TEST(RegisterRows, SpillsBelongToTheSpilledValue) {
  const MachineCode code = assemble({"1 LDG R2", "2 LDG R3", "9 * STL.64 [R1+0x8], R2",
                                     "9 * LDL R4, [R1+0xc]", "9 * STL [R1], R4", "5 EXIT"});
  const ControlFlow flow(code);
  RowTally tally(owner_by_name);
  add_spill_rows(Liveness(flow), {}, tally);
  EXPECT_EQ(in_short(tally.rows()), "8 at 2; 4 at 1");
  EXPECT_EQ(spill_space(code), 12U);
}

TEST(RegisterRows, CuttingRowsKeepsTheirSum) {
  RowTally tally(owner_by_name);
  for (Size line = 1; line <= 5; ++line) {
    WhereRow row;
    row.amount = line;
    tally.add(row, {{{"k.cu", line}, ""}});
  }
  tally.add_rest(2, "reserved");
  EXPECT_EQ(in_short(largest_rows(largest_rows(tally.rows(), 3), 2)),
            "6 other lines; 5 at 5; 4 at 4; 2 reserved");
}

TEST(LineActivity, CountsSpacesConstantsAndDoubles) {
  const MachineCode code = assemble(
      {"4 LDG.E R2", "4 IMAD R3, R2, c[0x3][0x4]", "901<4 STS R3", "5 DMUL R4, R2", "6 EXIT"});
  const ControlFlow flow(code);
  Variable second;
  second.mangled = "ny";
  second.offset = second.size = 4;
  LineTally tally(owner_by_name);
  tally.add_instructions(flow, {});
  tally.add_constants(flow, {second});
  const std::vector<LineActivity> lines = tally.lines();
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_EQ(lines[0].constants, Words{"ny"});
  Words spaces;
  for (const auto& use : lines[0].memory) {
    spaces.push_back(formatted("{} {} {}", use.space, use.loads, use.stores));
  }
  EXPECT_EQ(spaces, (Words{"constant 1 0", "global 1 0", "shared 0 1"}));
  EXPECT_EQ(lines[1].double_precision, 1U);
}

}  // namespace
}  // namespace cuda_budget
