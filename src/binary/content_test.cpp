#include "binary/content.hpp"

#include "binary/bytes.hpp"
#include "binary/host/elf_file.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

Content content_of(std::string_view bytes, const char* name = "input") {
  DeviceObject object;
  object.path = name;
  object.bytes = bytes;
  find_content(object);
  EXPECT_EQ(object.problem.empty(), object.content < Content::hidden_code);
  return object.content;
}

TEST(Content, OnlyWhatIsRecognisedCountsAsFreeOfDeviceCode) {
  EXPECT_EQ(content_of(read_file(sample_binary("host.o"))), Content::host_code);
  EXPECT_EQ(content_of("gpch+014\x01"), Content::precompiled_header);
  EXPECT_EQ(content_of("BC\xC0\xDE main"), Content::host_bitcode);
  EXPECT_EQ(content_of("GROUP(libm.so.6)\n", "libm.a"), Content::text);
  EXPECT_EQ(content_of("\x01\x02\x03"), Content::unreadable);
  EXPECT_EQ(content_of("BC\xC0\xDE __cudaRegisterFatBinary"), Content::hidden_code);
}

TEST(Content, NoPartOfADeviceObjectPassesForHostCode) {
  const std::string whole = read_file(sample_binary("whole.o"));
  EXPECT_EQ(content_of(whole), Content::device_code);
  for (std::size_t size = 0; size < whole.size(); size += 1 + size / 3) {
    EXPECT_EQ(content_of(std::string_view(whole).substr(0, size), "k.o"), Content::unreadable)
        << size;
  }
}

TEST(Content, AnObjectThatRegistersCodeInNoKnownSectionIsAGap) {
  const std::string renamed =
      replace_all(read_file(sample_binary("whole.o")), ".nv_fatbin", ".xx_fatbin");
  EXPECT_EQ(content_of(renamed), Content::device_code);  // It is found as embedded code.
  std::string blanked = renamed;
  const std::string_view section = ElfFile(renamed).content(".xx_fatbin");
  blanked.replace(offset_in(renamed, section), section.size(), section.size(), '\0');
  EXPECT_EQ(content_of(blanked), Content::hidden_code);
}

}  // namespace

}  // namespace cuda_budget
