#include "experiment/overlay.hpp"

#include "compiler/kernel_commands.hpp"
#include "compiler/runner.hpp"
#include "os/system.hpp"
#include "unit/samples.hpp"

namespace cuda_budget {
namespace {

/// The host's preprocessor, which is the one that nvcc runs, reads a small project.
class InOverlay : public testing::Test {
 protected:
  void SetUp() override {
    if (on_windows || !find_program("c++")) GTEST_SKIP() << "it needs c++ and symbolic links";
    write_atomically(file("build/empty"), "");
    write_atomically(file("include/a.h"), "#pragma once\nold __FILE__\n");
  }

  [[nodiscard]] Path file(const std::string& name) const { return real_path(tree_.path()) / name; }

  /// Returns the words of src/k.cpp after preprocessing. `ROOT` stands for the project's folder.
  std::optional<std::string> words_of(const std::string& source, const std::string& flags,
                                      const FileTexts& changed) {
    const std::string root = real_path(tree_.path());
    write_atomically(file("src/k.cpp"), replace_all(source, "ROOT", root));
    Probe plain{"a test", [&](const Path& folder) {
                  Words words =
                      shell_words("c++ -E ../src/k.cpp " + replace_all(flags, "ROOT", root));
                  words.insert(words.end(), {"-o", folder / kernel_probe_output});
                  return Command{file("build"), words};
                }};
    plain.finish = [](const ProbeResult& /*result*/) { return std::vector<Path>{}; };
    const std::string unchanged = probes_.run(plain).file(kernel_probe_output).value_or("");
    const auto text = probes_.run(preprocessing_in({included_files(unchanged), changed}, plain))
                          .file(kernel_probe_output);
    if (!text) return std::nullopt;
    EXPECT_FALSE(contains(*text, "/overlay/"));
    Words words;
    for (const SourceToken& token : tokenise(*text).tokens) words.emplace_back(token.text);
    return replace_all(join(words, " "), root, "ROOT");
  }

  [[nodiscard]] FileTexts new_header() const {
    return {{file("include/a.h"), "#pragma once\nnew __FILE__\n"}};
  }

 private:
  TemporaryFolder tree_;
  ScratchRunner probes_;
};

TEST_F(InOverlay, EveryWayToNameAHeaderReachesTheChangedOneOnce) {
  std::filesystem::create_symlink(file("include"), file("linked"));
  write_atomically(file("include/b.h"), "#include \"a.h\"\n");
  const std::string others =
      "#include \"../include/a.h\"\n#include <a.h>\n#include \"ROOT/include/a.h\"\n"
      "#include <ROOT/linked/b.h>\n__FILE__\n";
  for (const auto& [first, flags, name] :
       std::vector<std::tuple<std::string, std::string, std::string>>{
           {"", "-IROOT/include", "../src/../include/a.h"},
           {"#include <b.h>\n", "-I ../linked", "../linked/a.h"},
           {"#include <b.h>\n", "-isystem ROOT/include", "ROOT/include/a.h"},
           {"#include \"ROOT/linked/a.h\"\n", "-I../include", "ROOT/linked/a.h"},
           {"#include A\n", "-I../include '-DA=\"ROOT/include/a.h\"'", "ROOT/include/a.h"},
           {"", "-I../include -include ROOT/include/b.h", "ROOT/include/a.h"}}) {
    EXPECT_EQ(words_of(first + others, flags, new_header()),
              "new \"" + name + "\" \"../src/k.cpp\"")
        << first << flags;
  }
  EXPECT_EQ(read_file(file("include/a.h")), "#pragma once\nold __FILE__\n");
}

TEST_F(InOverlay, AnotherRevisionAddsAndRemovesFiles) {
  write_atomically(file("src/a.h"), "nearer\n");
  write_atomically(file("src/unread.h"), "unread\n");
  const FileTexts revision{{file("src/a.h"), std::nullopt},
                           {file("include/a.h"), "#include \"more/c.h\"\n"},
                           {file("include/more/c.h"), "added\n#include \"../../src/unread.h\"\n"}};
  EXPECT_EQ(words_of("#include \"a.h\"\n", "-IROOT/include", revision), "added unread");
  EXPECT_TRUE(is_file(file("src/a.h")));
  EXPECT_FALSE(is_folder(file("include/more")));
}

TEST_F(InOverlay, ATextThatWentAroundTheChangeIsDiscarded) {
  EXPECT_EQ(words_of("#define A \"ROOT/include/a.h\"\n#include A\n", "", new_header()),
            std::nullopt);
}

}  // namespace
}  // namespace cuda_budget
