#include "os/process.hpp"

#include "os/system.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

Words in_a_shell(const std::string& posix, const std::string& windows) {
  return on_windows ? Words{"cmd", "/c", windows} : Words{"sh", "-c", posix};
}

TEST(Process, OutputAndStatusComeBackFromTheCommandsFolder) {
  const TemporaryFolder scratch;
  write_atomically(scratch.path() / "ü x/note", "found\n");
  const Captured result = capture(
      {scratch.path() / "ü x", in_a_shell("cat note >&2; exit 7", "type note >&2 & exit 7")});
  EXPECT_EQ(trim(result.output), "found");
  EXPECT_EQ(result.exit.code, 7);
  EXPECT_EQ(capture({{}, {"no-such-program"}}).exit.code, 127);
}

TEST(Process, TheDeadlineEndsACommand) {
  const Captured result =
      capture({{}, in_a_shell("sleep 600", "for /l %i in (1,1,2000000000) do @rem")},
              std::chrono::steady_clock::now() + std::chrono::milliseconds(50));
  EXPECT_TRUE(result.out_of_time);
  EXPECT_FALSE(result.exit.ok());
}

TEST(Process, QuotedWordsComeApartAsTheyWent) {
  const Words words{R"(c:\d e\)", "", R"(say "a\" b)", "it's", R"(\\x\y)", "核 ü", "last"};
  std::string line;
  for (const std::string& word : words) line += shell_word(word) + " ";
  EXPECT_EQ(shell_words(line), words);
}

}  // namespace

}  // namespace cuda_budget
