#include "names/clang_names.hpp"

#include <gtest/gtest.h>

#include "names/stable_names.hpp"

namespace cuda_budget {
namespace {

TEST(ClangNames, ReadAsTheyWereWritten) {
  const std::vector<std::pair<std::string, std::string>> names = {
      {"_ZL6kernelPf__intern__1c92d0a7be513f04", "kernel"},
      {"_ZL6kernelPf__intern__fe00_4a01c2", "kernel"},
      {"_ZN12_GLOBAL__N_14anonILi3EEEvPi__intern__1c92d0a7be513f04",
       "(anonymous namespace)::anon<3>"},
      {"_ZL4gain__static__1c92d0a7be513f04", "gain"},
      {"a__static__b__intern__1c92d0a7be513f04", "a__static__b"},
      {"gain__static__1c92d0a7be513f04x", "gain__static__1c92d0a7be513f04x"},
      {"__intern__1c92d0a7be513f04", "__intern__1c92d0a7be513f04"},
      {"_$_str_$_1", "(string literal)"},
      {"__const_$__Z4pickPi_$_digits", "pick::digits"},
      {"__omp_offloading_fe00_4a01c2__Z5twicePfi_l12", "twice::{omp target#12}"},
      {"__omp_offloading_fe00_4a01c2_main_loop_l7_kernel_environment",
       "main_loop::{omp target#7}::kernel_environment"},
      {"my__static__table", "my__static__table"},
  };
  for (const auto& [mangled, name] : names) EXPECT_EQ(readable(mangled).name, name);
}

TEST(ClangNames, ARegionKeepsItsNameInABaselineWhenItMoves) {
  EXPECT_EQ(stable_name(readable("__omp_offloading_1_2_main_l7").name, {}).name,
            stable_name(readable("__omp_offloading_3_4_main_l90").name, {}).name);
}

}  // namespace
}  // namespace cuda_budget
