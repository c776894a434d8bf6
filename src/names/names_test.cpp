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
      {"_ZN4GridnwEm", "Grid::operator new"},
      {"_Z1kIiE9operatorsv", "k<int>"},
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

TEST(Names, OneThatStandsForTerabytesIsGivenInOutline) {
  // Each argument holds the one before it three times.
  std::string mangled = "_Z1kI1pIiiE";
  for (const char before : std::string_view("123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    mangled += formatted("S0_IS{0}_S{0}_S{0}_E", before);
  EXPECT_TRUE(readable(mangled + "Evv").name.starts_with("k<...#"));
  EXPECT_EQ(readable(mangled.substr(0, mangled.find("S0_IS2_")) + "Evv").name,
            "k<p<int, int>, p<p<int, int>, p<int, int>, p<int, int> > >");
}

TEST(Names, TemplateArgumentsGo) {
  EXPECT_EQ(without_template_arguments("Grid<a<b> >::get<2>"), "Grid::get");
  EXPECT_EQ(without_template_arguments("Grid<int>::operator->"), "Grid::operator->");
}

TEST(Names, ShortenedOnesStayDistinct) {
  const std::string side(100, 'x');
  EXPECT_NE(shortened(side + "a" + side), shortened(side + "b" + side));
  EXPECT_EQ(shortened(side, 60).size(), 60U);
}

}  // namespace
}  // namespace cuda_budget
