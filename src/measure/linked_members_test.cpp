#include "measure/linked_members.hpp"

#include "measure/loader.hpp"
#include "support/lists.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

Words members_taken_by(const std::string& command) {
  const Invocation link = parse_invocation({sample_binary(""), shell_words(command)});
  Words members;
  for (const DeviceObject& object : objects_taken_by(link, open_link_inputs(link).objects)) {
    if (object.member) members.push_back(*object.member);
  }
  return members;
}

TEST(LinkedMembers, AreThoseThatAreNeededOrForced) {
  EXPECT_EQ(members_taken_by("c++ whole.o libparts.a"), Words{});
  // The device link's object refers to the fatbin of each of its inputs.
  EXPECT_TRUE(is_among("callee.o", members_taken_by("c++ link.o caller.o libparts.a")));
  EXPECT_EQ(members_taken_by("c++ whole.o -Wl,--whole-archive libparts.a -Wl,--no-whole-archive"),
            (Words{"callee.o", "host.o"}));
}

}  // namespace
}  // namespace cuda_budget
