#include "explain/advice.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

TEST(Advice, IsOnlyForSymbolsThatTheUserCanChange) {
  const auto advice_on = [](const std::string& name, Size bytes) {
    Module module = sample_target(bytes).modules.front();
    module.constant.symbols.front().name = name;
    return advise(module, Resource::cmem, {});
  };
  EXPECT_EQ(advice_on("table", 32768).size(), 1U);
  EXPECT_TRUE(advice_on("kokkos_impl_cuda_constant_memory_buffer", 32768).empty());
  EXPECT_TRUE(advice_on("thrust::placeholders::_1", 1).empty());
}

Words advice_texts(const Module& module, const std::vector<ObjectName>& unused_members = {}) {
  Words texts;
  for (const Advice& advice : advise(module, Resource::cmem, unused_members))
    texts.push_back(advice.text);
  return texts;
}

TEST(Advice, RemovalNeedsEvidenceThatNothingReadsTheSymbol) {
  Module module = sample_target(1000).modules.front();
  Symbol& table = module.constant.symbols.front();
  table.read_by = Words{};
  EXPECT_EQ(advice_texts(module),
            Words{"'table' can leave the bank, though reads then go through the data cache.\n"
                  "Declare it __device__ const, or plain __device__ if the host writes it: "
                  "that frees 1,000 bytes."});
  table.unused_by_host = true;
  EXPECT_EQ(advice_texts(module), Words{"neither device code nor host code refers to 'table'.\n"
                                        "Remove it: that frees 1,000 bytes."});
  table.read_elsewhere = true;
  EXPECT_EQ(advice_texts(module),
            Words{"the code of k.cu for sm_80 does not read 'table', though other code may.\n"
                  "Define it only where it is read: that frees 1,000 bytes."});
}

TEST(Advice, OnCopiesSaysWhyThereAreSeveralAndKeepsOne) {
  Module module = sample_target(100).modules.front();
  std::vector<Symbol>& copies = module.constant.symbols;
  copies.resize(3, Symbol(copies.front()));
  EXPECT_EQ(advice_texts(module).at(0),
            "'table' is static in several files, so each file that defines it pays for a copy.\n"
            "If the copies hold the same data, declare it extern and define it once: "
            "that frees 200 bytes.");
  for (Symbol& copy : copies) copy.declared_at = Location{"table.h", 3};
  EXPECT_TRUE(advice_texts(module).at(0).starts_with(
      "'table' is static in a header, so each file that includes it pays for a copy."));
  copies.back().dead = true;
  copies.back().linkage = Binding::global;
  EXPECT_TRUE(advice_texts(module).at(0).starts_with("'table' is defined in several files"));
  copies.back().linkage = Binding::weak;
  EXPECT_TRUE(advice_texts(module).at(0).starts_with("'table' is inline or a template"));
}

TEST(Advice, AnUnusedMemberComesBeforeMovingData) {
  const Module module = sample_target(100).modules.front();
  const Words texts = advice_texts(module, {module.constant.symbols.front().origin.object});
  ASSERT_EQ(texts.size(), 2U);
  EXPECT_EQ(texts[0],
            "nothing refers to k.cu.o, but nvlink takes every member of an archive.\n"
            "Leave it out of the archive: that frees 100 bytes.");
}

}  // namespace
}  // namespace cuda_budget
