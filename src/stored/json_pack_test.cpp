#include "stored/json_pack.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

TEST(PackedJson, EachDistinctValueIsWrittenOnce) {
  EXPECT_EQ(packed_json(R"([{"a": 1.5}, {"a": 1.5}, {"a": "a"}, [], null])"),
            R"(["a",1.5,[-1,0],[2,1],[2,0],[-1],null,[-1,3,3,4,5,6]])");
}

}  // namespace
}  // namespace cuda_budget
