#include "stored/baseline_file.hpp"

#include <set>

#include "compare/diff.hpp"
#include "compare/snapshot.hpp"
#include "unit/edited_project.hpp"

namespace cuda_budget {
namespace {

/// Returns how many lines of `text` are not in `other`.
std::size_t lines_only_in(const std::string& text, const std::string& other) {
  const auto known = split(other, '\n');
  std::multiset<std::string_view> lines(known.begin(), known.end());
  return static_cast<std::size_t>(std::ranges::count_if(
      split(text, '\n'), [&](std::string_view line) { return lines.extract(line).empty(); }));
}

OutlinedProject reviewed_project() {
  return {{{"a.cu",
            {{"cub::@::scan<cub::@::Policy>", 40}, {"each<f()::{lambda()#}>", 16}},
            {{"größe", 8}}},
           {"b.cu", {{"blur", 24}}}},
          {{80}, {90}}};
}

TEST(BaselineFile, OneKernelIsOneLine) {
  OutlinedProject project = reviewed_project();
  const std::string before = project.baseline();
  project.files[0].kernels[0].registers = 48;
  EXPECT_EQ(lines_only_in(project.baseline(), before), 1U);
  for (const char* name : {"each<f()::{lambda()#}>", "zoom"}) {
    project = reviewed_project();
    auto& kernels = project.files[name[0] == 'z' ? 1 : 0].kernels;
    kernels.insert(kernels.begin(), {name});
    EXPECT_EQ(lines_only_in(project.baseline(), before), 1U) << name;
    EXPECT_EQ(lines_only_in(before, project.baseline()), 0U) << name;
  }
}

TEST(BaselineFile, ANewArchitectureOnlyAddsLines) {
  OutlinedProject project = reviewed_project();
  const std::string before = project.baseline();
  project.archs = {{75}, {80}, {86}, {90}};
  const std::string after = project.baseline(before);
  EXPECT_TRUE(after.starts_with(before.substr(0, before.find("  {\"end\"")))) << after;
  EXPECT_EQ(project.against(after).verdict, Verdict::pass);
  EXPECT_EQ(project.baseline(after), after);
}

TEST(BaselineFile, WhatIsReadIsWrittenTheSame) {
  Measured measured = reviewed_project().measured();
  measured.modules[0].kernels[0].name = "long<" + std::string(300, 'x') + ", int>";
  measured.modules[0].kernels[1].stack.reset();
  measured.modules[1].kernels[1].launch_bound = 128;
  measured.modules[2].kernels[0].origin.source = Location{"other.cu"};
  const Snapshot snapshot = baseline_of(measured, {}, {});
  const std::string text = to_baseline_file(snapshot);
  EXPECT_TRUE(
      std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; }));
  EXPECT_EQ(to_baseline_file(parse_snapshot(text, "base.json")), text);
  const Diff diff = compare(parse_snapshot(text, "base.json"), snapshot);
  EXPECT_TRUE(diff.kernels.empty() && diff.modules.empty()) << to_json(diff);
}

TEST(BaselineFile, EveryReleasedVersionOfOneProjectReadsTheSame) {
  const Path folder = Path(TEST_FOLDER) / "stored";
  const std::string newest = read_file(folder / "version-2/baseline.json");
  for (const char* version : {"version-1", "version-2"}) {
    EXPECT_EQ(
        to_baseline_file(parse_snapshot(read_file(folder / version / "baseline.json"), version)),
        newest);
  }
}

TEST(BaselineFile, KeepsTheFilesThatWereLinked) {
  OutlinedProject project = reviewed_project();
  project.files.push_back({"empty.cu"});
  const std::string text = to_baseline_file(snapshot_of(project.measured().modules, {}));
  EXPECT_EQ(parse_snapshot(text, "f").sources,
            (std::vector<Location>{{"a.cu"}, {"b.cu"}, {"empty.cu"}}));
}

TEST(BaselineFile, AKernelOfVersion1WithAChecksumForItsArgumentsIsFollowed) {
  const std::string text = R"json({"schema_version": 1, "kind": "baseline", "toolkit": "",
    "modules": [{"module": "k.cu", "arch": "sm_80", "constant": 0, "global": 0}], "symbols": [],
    "kernels": [{"name": "scan<...#0badf00d>", "source": "k.cu", "arch": "sm_80", "registers": 8}]
  })json";
  OutlinedProject project{{{"k.cu", {{"scan<int>", 8}}}}};
  const Report same = project.against(text, {"BASELINE base.json GUARD REGS NO_NEW"});
  EXPECT_EQ(same.verdict, Verdict::pass);
  for (const KernelChange& change : same.history.value_or(Diff{}).kernels) EXPECT_FALSE(change.was);
  project.files[0].kernels[0].registers = 9;
  EXPECT_EQ(project.against(text, {"BASELINE base.json GUARD REGS"}).verdict, Verdict::fail);
}

TEST(BaselineFile, AWrongEntryIsNamed) {
  const std::string text = reviewed_project().baseline();
  const auto complaint = [&](std::string_view from, std::string_view to) {
    return error_from([&] { parse_snapshot(replace_all(text, from, to), "f"); });
  };
  EXPECT_EQ(complaint("[40, 42]", "[40]"),
            "f: entries: entry 4: registers: it has 1 value for 2 architectures");
  EXPECT_EQ(complaint("\"archs\"", "\"end\""),
            "f: entries: entry 2: no \"archs\" entry comes before it");
  EXPECT_TRUE(contains(complaint("b.cu", std::string(5000, 'b')), "limit of 4,096 bytes"));
}

}  // namespace
}  // namespace cuda_budget
