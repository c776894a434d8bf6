#include "compiler/log_reader.hpp"

#include <gtest/gtest.h>

#include "os/files.hpp"

namespace cuda_budget {
namespace {

TEST(LogReader, ReadsEachToolchainMessage) {
  LogReader reader(true);
  reader.feed(read_file(TEST_FOLDER "/fuzz/errors.log"));
  const ToolchainLog& log = reader.log();
  std::vector<std::tuple<Resource, std::optional<Size>, std::optional<Size>, std::string>> found;
  for (const ToolchainMessage& message : log.messages) {
    found.emplace_back(message.resource, message.used, message.limit,
                       message.arch ? message.arch->name() : "");
  }
  EXPECT_EQ(found, (decltype(found){{Resource::cmem, 65704, 65536, "sm_80"},
                                    {Resource::regs, 204, 64, ""},
                                    {Resource::literals, std::nullopt, 65536, ""},
                                    {Resource::stack, std::nullopt, std::nullopt, ""},
                                    {Resource::params, 40004, 32764, ""},
                                    {Resource::smem, 80000, 49152, "sm_75"}}));
  EXPECT_EQ(log.messages.at(4).at, (Location{"p.cu", 1}));
  EXPECT_EQ(log.runs.at(0).functions.at(0).spills(), (Spills{4, 12}));
  EXPECT_TRUE(log.crashed);
}

TEST(LogReader, ReadsAndHidesLinesThatNameTheirTarget) {
  LogReader reader(true);
  EXPECT_EQ(reader.feed("ptxas info    : 0 bytes gmem (target: sm_80)\n"
                        "ptxas info    : Function properties for k\n"
                        "    8 bytes stack frame, 4 bytes spill stores, 12 bytes spill loads "
                        "(target: sm_80)\n"),
            "");
  EXPECT_EQ(reader.log().runs.at(0).functions.at(0).spills(), (Spills{4, 12}));
}

TEST(LogReader, HoldsBackOnlyWhatMayBeVerbose) {
  LogReader reader(true);
  EXPECT_EQ(reader.feed("progress..."), "progress...");
  EXPECT_EQ(reader.feed("\nptxas in"), "\n");
  EXPECT_EQ(reader.feed("fo    : 0 bytes gmem\nptxas warn"), "");
  EXPECT_EQ(reader.finish(), "ptxas warn");
}

}  // namespace
}  // namespace cuda_budget
