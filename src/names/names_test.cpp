#include "names/names.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

TEST(Names, ReadAsTheyWereWritten) {
  const std::vector<std::pair<std::string, std::string>> names = {
      {"plain_c", "plain_c"},
      {"_ZN3ops4gemmILi128EEEvPf", "ops::gemm<128>"},
      {"_Z1kISt4pairIifEEjT_", "k<std::pair<int, float> >"},
      {"_Z4growPi$1", "grow"},
      {"_ZL6cost$1", "cost$1"},
      {"_ZN4GridclEiii", "Grid::operator()"},
      {"_ZNK4GridltERKS_", "Grid::operator<"},
      {"_ZZ5stagefE7scratch", "stage::scratch"},
      {"_ZZNK4Grid3getEvE1t", "Grid::get::t"},
      {"$___ZZ1kPfiE1t__252", "k::t"},
      {"__nv_static_24__8d490946_7_my_a_cu_init_st", "st"},
      {"__nv_static_24__8d490946_7_my_a_cu_init__Z2skPf", "sk"},
      {"_ZN33_INTERNAL_8d490946_7_my_a_cu_init35_GLOBAL__N__8d490946_7_my_a_cu_init2anE",
       "(anonymous namespace)::an"},
  };
  for (const auto& [mangled, name] : names) EXPECT_EQ(readable(mangled).name, name);
}

TEST(Names, Parameters) {
  EXPECT_EQ(parameter_types(readable("_Z1kPFddiESt4pairIifEc").signature),
            (Words{"double (*)(double, int)", "std::pair<int, float>", "char"}));
  EXPECT_EQ(parameter_types("()"), Words{});
}

TEST(Names, ThoseTooLongToDemangleKeepTheirScopesAndStayDistinct) {
  const std::string start = "_ZN7cutlass6KernelI" + std::string(2000, 'i');
  EXPECT_TRUE(glob_matches("cutlass::Kernel<*>", readable(start + "fEEvv").name));
  EXPECT_NE(readable(start + "fEEvv").name, readable(start + "dEEvv").name);
}

TEST(Names, ShortenedOnesStayDistinct) {
  const std::string side(100, 'x');
  EXPECT_NE(shortened(side + "a" + side), shortened(side + "b" + side));
  EXPECT_EQ(shortened(side, 60).size(), 60U);
}

}  // namespace
}  // namespace cuda_budget
