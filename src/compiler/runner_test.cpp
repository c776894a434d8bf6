#include "compiler/runner.hpp"

#include <thread>

#include <gtest/gtest.h>

#include "compiler/cache.hpp"

namespace cuda_budget {
namespace {

/// The script runs in the probe's folder.
Probe shell_probe(const std::string& script) {
  return {"a test", [script](const Path& folder) { return Command{folder, {"sh", "-c", script}}; }};
}

TEST(Runner, EachProbeHasItsOwnFolderUntilTheRunnerGoes) {
  Path folder;
  {
    ScratchRunner runner;
    Probe copy = shell_probe("cat in > out; echo said >&2");
    copy.files = {{"in", "text"}};
    const auto results = runner.run_all({copy, shell_probe("ls; exit 3")});
    EXPECT_EQ(results[0].file("out"), "text");
    EXPECT_EQ(results[0].run.output, "said\n");
    EXPECT_EQ(results[1].run.exit.code, 3);
    EXPECT_EQ(results[1].run.output, "");
    folder = results[0].folder;
  }
  EXPECT_FALSE(is_folder(folder));
}

TEST(Runner, ProbesRunAtTheSameTime) {
  if (std::thread::hardware_concurrency() < 2) GTEST_SKIP() << "it needs two cores";
  ScratchRunner runner;
  // Each end of a named pipe waits for the other.
  const std::string pipe = runner.new_folder() / "pipe";
  ASSERT_TRUE(runner.run(shell_probe("mkfifo " + pipe)).run.exit.ok());
  EXPECT_EQ(
      runner.run_all({shell_probe("cat " + pipe), shell_probe("echo met > " + pipe)})[0].run.output,
      "met\n");
}

TEST(Runner, TheTimeLimitStopsAllButProbesThatMeasure) {
  ScratchRunner runner({.time_limit = std::chrono::milliseconds(50)});
  EXPECT_TRUE(runner.run(shell_probe("sleep 600; true")).run.out_of_time);
  Probe quick = shell_probe("true");
  EXPECT_TRUE(runner.run(quick).run.out_of_time);
  quick.measures = true;
  EXPECT_TRUE(runner.run(quick).run.exit.ok());
}

TEST(Runner, AResultIsReusedUntilItsFingerprintChangesOrItIsTrimmed) {
  const TemporaryFolder outside;
  const Path cache = outside.path() / "cache";
  const Path runs = outside.path() / "runs";
  Probe probe = shell_probe("printf x >> " + runs.string() + "; echo said; echo made > out");
  const auto runs_after = [&](const char* fingerprint) {
    probe.fingerprint = fingerprint;
    ScratchRunner runner({.cache_folder = cache});
    const ProbeResult result = runner.run(probe);
    EXPECT_EQ(result.file("out"), "made\n");
    EXPECT_EQ(result.run.output, "said\n");
    return read_file(runs).size();
  };
  EXPECT_EQ(runs_after("one"), 1U);
  EXPECT_EQ(runs_after("one"), 1U);
  EXPECT_EQ(runs_after("two"), 2U);
  trim_cache(cache, 0);
  EXPECT_EQ(runs_after("two"), 3U);
}

TEST(Runner, AFailureIsReusedOnlyIfItWouldRecur) {
  const TemporaryFolder outside;
  const Path runs = outside.path() / "runs";
  Probe probe = shell_probe("printf x >> " + runs.string() + "; echo refused; exit 3");
  probe.fingerprint = "one";
  ScratchRunner runner({.cache_folder = outside.path() / "cache"});
  runner.run(probe);
  probe.is_lasting_refusal = [](const ProbeResult&) { return true; };
  runner.run(probe);
  const ProbeResult kept = runner.run(probe);
  EXPECT_EQ(read_file(runs), "xx");
  EXPECT_EQ(kept.run.exit.code, 3);
  EXPECT_EQ(kept.run.output, "refused\n");
}

TEST(Runner, AResultIsNotReusedOnceAFileThatItReadHasChanged) {
  const TemporaryFolder outside;
  const Path header = outside.path() / "a header";
  const Path runs = outside.path() / "runs";
  Probe probe = shell_probe("printf x >> " + runs.string());
  probe.fingerprint = "";
  probe.finish = [&](const ProbeResult& /*result*/) { return std::vector{header}; };
  ScratchRunner runner;
  write_atomically(header, "old");
  runner.run(probe);
  runner.run(probe);
  EXPECT_EQ(read_file(runs), "x");
  write_atomically(header, "newer");
  runner.run(probe);
  EXPECT_EQ(read_file(runs), "xx");
}

}  // namespace

}  // namespace cuda_budget
