#include "binary/host/archive.hpp"

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

TEST(Archive, MembersAreTheFilesThatWentIn) {
  const std::string bytes = read_file(sample_binary("libparts.a"));
  const std::vector<ArchiveMember> members = read_archive(bytes);
  ASSERT_EQ(members.size(), 2U);
  EXPECT_EQ(members[0].name, "callee.o");
  EXPECT_EQ(members[1].name, "host.o");
  for (const ArchiveMember& member : members)
    EXPECT_EQ(member.bytes, read_file(sample_binary(member.name)));
  EXPECT_THROW(read_archive(std::string_view(bytes).substr(0, bytes.size() - 10)), Error);
}

}  // namespace

}  // namespace cuda_budget
