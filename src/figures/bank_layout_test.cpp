#include "figures/bank_layout.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

using Offsets = std::vector<std::optional<Size>>;

/// Each piece is a section of its own.
BankInputs bank_of_pieces(std::vector<BankPiece> pieces) {
  BankInputs inputs;
  for (BankPiece& piece : pieces) {
    piece.section = static_cast<Index>(inputs.sections.size());
    inputs.sections.push_back({piece.size, piece.align});
  }
  inputs.pieces = std::move(pieces);
  return inputs;
}

TEST(BankLayout, SectionsFollowEachOtherAtTheirAlignment) {
  const BankInputs inputs = bank_of_pieces({{.size = 3}, {.size = 32, .align = 16}, {.size = 1}});
  EXPECT_EQ(concatenate(inputs).offsets, (Offsets{0, 16, 48}));
  EXPECT_EQ(concatenate(inputs).size, 49U);
  EXPECT_EQ(concatenate(inputs, {true, false, false}).size, 33U);  // Its padding goes too.
}

TEST(BankLayout, PackingPutsExternalSymbolsFirstAndDropsDuplicates) {
  const BankInputs inputs = bank_of_pieces({{.size = 16, .binding = Binding::local},
                                            {.size = 4},
                                            {.size = 24},
                                            {.size = 24, .duplicate = true}});
  EXPECT_EQ(pack(inputs).offsets, (Offsets{32, 24, 0, std::nullopt}));
}

TEST(BankLayout, OnlyAnOverflowIsPacked) {
  const auto copies_of = [](Size size, bool can_pack) {
    BankInputs inputs = bank_of_pieces({{.size = size}, {.size = size, .duplicate = true}});
    inputs.can_pack = can_pack;
    return predict_link(inputs).size;
  };
  EXPECT_EQ(copies_of(32768, true), 65536U);
  EXPECT_EQ(copies_of(32769, true), 32769U);
  EXPECT_EQ(copies_of(32769, false), 65538U);
}

}  // namespace

}  // namespace cuda_budget
