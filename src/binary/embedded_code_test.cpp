#include "binary/embedded_code.hpp"

#include <random>

#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

using Finds = std::vector<std::string_view>;

TEST(EmbeddedCode, IsFoundWholeAtAnyOffset) {
  const std::string fatbin = read_file(sample_binary("lz4.fatbin"));
  const std::string cubin = read_file(sample_binary("debug.cubin"));
  for (std::size_t offset = 0; offset < 9; ++offset) {
    const std::string data =
        std::string(offset, '\xBA').append(fatbin).append(cubin).append("\177EL").append(fatbin);
    EXPECT_EQ(find_embedded_code(data), (Finds{fatbin, cubin, fatbin}));
  }
}

TEST(EmbeddedCode, HostFilesAndCodeThatIsCutShortAreNoFinds) {
  EXPECT_EQ(find_embedded_code(read_file(sample_binary("host.o"))), Finds{});
  for (const char* name : {"zstd.fatbin", "debug.cubin"}) {
    const std::string whole = read_file(sample_binary(name));
    for (std::size_t size = 0; size < whole.size(); size += 61) {
      EXPECT_EQ(find_embedded_code(whole.substr(0, size)), Finds{}) << name << " " << size;
    }
  }
}

TEST(EmbeddedCode, RealHeadersBeforeOtherDataAreNoFinds) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): it must repeat
  for (const char* name : {"zstd.fatbin", "debug.cubin"}) {
    for (const std::size_t kept : {8U, 16U, 64U, 80U}) {
      std::string data = read_file(sample_binary(name));
      for (std::size_t i = kept; i < data.size(); ++i) data[i] = static_cast<char>(random());
      EXPECT_EQ(find_embedded_code(data), Finds{}) << name << " " << kept;
    }
  }
}

}  // namespace
}  // namespace cuda_budget
