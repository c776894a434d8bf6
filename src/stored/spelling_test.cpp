#include "stored/spelling.hpp"

#include <gtest/gtest.h>

namespace cuda_budget {
namespace {

TEST(Spelling, Locations) {
  EXPECT_EQ(parse_location("<build>/gen/a.cu:12"), (Location{"gen/a.cu", 12, true}));
  EXPECT_EQ(parse_location("C:/a b.cu"), Location{"C:/a b.cu"});
  const Roots roots{"/project", "/project/build"};
  EXPECT_EQ(to_text(roots.stored(Location{"/project/build/a.cu", 3})), "<build>/a.cu:3");
  EXPECT_EQ(to_text(roots.stored(Path("/project/builder/a.cu"))), "builder/a.cu");
  EXPECT_EQ(to_text(roots.stored(Path("/elsewhere/a.cu"))), "/elsewhere/a.cu");
}

TEST(Spelling, WhatIsReadIsWrittenBackTheSame) {
  for (const char* text : {"", "a.cu", "a.cu:0", "a:07", "lib:fatbin 3#2", "#2", "x#1", "a::b",
                           "fatbin 0", "libx.a(m(1).o)", "(the link)"}) {
    EXPECT_EQ(to_text(parse_location(text)), text);
    EXPECT_EQ(to_text(parse_module_part(text)), text);
    EXPECT_EQ(to_text(parse_object_name(text)), text);
  }
}

TEST(Spelling, AModuleKeyReadsBackAsTheSameValue) {
  for (const ModulePart& part :
       {ModulePart{}, ModulePart{{}, 3, 2}.within("lib"), ModulePart{}.within("odd:name.cu")}) {
    const ModuleKey key{"app", part, {90, 'a'}};
    EXPECT_EQ(parse_module_key(to_text(key)), key) << to_text(key);
  }
  EXPECT_EQ(parse_module_key("app"), std::nullopt);
}

}  // namespace

}  // namespace cuda_budget
