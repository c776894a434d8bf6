// What the unit tests share: the checked-in binaries, and small models made by hand.
#pragma once

#include <functional>

#include <gtest/gtest.h>

#include "explain/explain.hpp"
#include "measure/measure.hpp"
#include "support/error.hpp"

namespace cuda_budget {

inline std::ostream& operator<<(std::ostream& out, const Path& path) {
  return out << path.string();
}

/// Returns one of the files that tests/binaries/make writes.
inline Path sample_binary(const std::string& name) { return Path(TEST_FOLDER) / "binaries" / name; }

/// Runs no command. It notes each probe, and lets `answer` write the probe's files and result.
class ScriptedRunner : public ProbeRunner {
 public:
  std::vector<Command> commands;
  std::function<void(ProbeResult&)> answer = [](ProbeResult& result) { result.run.exit.code = 1; };

  std::vector<ProbeResult> run_all(const std::vector<Probe>& probes) override {
    std::vector<ProbeResult> results;
    for (const Probe& probe : probes) {
      const Path folder = new_folder();
      commands.push_back(probe.command(folder));
      answer(results.emplace_back(ProbeResult{commands.back(), {}, folder}));
    }
    return results;
  }
  Path new_folder() override { return scratch_.path() / std::to_string(++folders_); }

 private:
  TemporaryFolder scratch_;
  int folders_ = 0;
};

inline Measured measure_samples(const Words& names) {
  LooseFiles request;
  for (const std::string& name : names) request.files.push_back(sample_binary(name));
  ScriptedRunner probes;
  Measured measured = measure(Build({sample_binary(""), {}}), request, probes);
  EXPECT_TRUE(probes.commands.empty());
  return measured;
}

/// Returns the target `app`: one module for sm_80, with a constant `table` of `bytes` and a kernel
/// `blur` of `registers`, both from k.cu.
inline Measured sample_target(Size bytes = 1000, Size registers = 32) {
  const Origin origin{Location{"k.cu"}, {"k.cu.o"}, {}, false};
  Measured measured;
  measured.target = "app";
  Module& module = measured.modules.emplace_back();
  module.arch = {80};
  module.id = {"app", {}, module.arch};
  module.constant.used = bytes;
  module.global.used = 0;
  Symbol& symbol = module.constant.symbols.emplace_back();
  symbol.name = symbol.mangled = "table";
  symbol.bytes = bytes;
  symbol.origin = origin;
  Kernel& kernel = module.kernels.emplace_back();
  kernel.name = kernel.mangled = "blur";
  kernel.origin = origin;
  kernel.registers = registers;
  kernel.shared = kernel.stack = kernel.spill_stores = kernel.spill_loads = kernel.params =
      kernel.literals = 0;
  kernel.stack_state = StackState::exact;
  return measured;
}

/// Each text is one call, and is taken to stand on the next line of CMakeLists.txt.
inline Criteria criteria_from(const Words& calls) {
  Criteria criteria;
  for (const std::string& call : calls) {
    criteria.rules.push_back(parse_rule(shell_words(call)));
    criteria.rules.back().at = Location{"CMakeLists.txt", criteria.rules.size()};
  }
  return criteria;
}

inline Report report_on(const Measured& measured, const Words& calls) {
  return explain(measured, judge(measured, criteria_from(calls)), {});
}

/// Returns the message of the Error that `work` throws, or nothing if it throws none.
inline std::string error_from(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

}  // namespace cuda_budget
