// Usage: reader_benchmarks FILE. Where the time goes in reading one binary, stage by stage.
// Unpacking is the floor: no reader of a compressed fatbin can be quicker.
#include <cstdio>

#include <benchmark/benchmark.h>

#include "binary/device/fatbin.hpp"
#include "compiler/runner.hpp"
#include "explain/explain.hpp"
#include "measure/measure.hpp"
#include "stored/json.hpp"

namespace cuda_budget {
namespace {

template <class Work>
void for_each_fatbin(benchmark::State& state, const Path& file, Work work) {
  const std::vector<DeviceObject> objects = open_device_file(file);
  for ([[maybe_unused]] auto iteration : state) {
    for (const DeviceObject& object : objects) {
      for (const DeviceCode& code : object.code) work(code);
    }
  }
}

void unpack_cubins(benchmark::State& state, const Path& file) {
  Unpacker unpacker;
  for_each_fatbin(state, file, [&](const DeviceCode& code) {
    for (const FatbinEntry& entry : read_fatbin(code.bytes)) {
      if (entry.code == Code::machine) benchmark::DoNotOptimize(unpacker.unpack(entry));
    }
  });
}

void unpack_and_read(benchmark::State& state, const Path& file) {
  for_each_fatbin(state, file, [](const DeviceCode& code) {
    benchmark::DoNotOptimize(read_images(code, {PtxUse::if_figures_need_it, false}));
  });
}

void measure_and_write(benchmark::State& state, const Path& file) {
  const Build build({});
  ScratchRunner probes;
  for ([[maybe_unused]] auto iteration : state) {
    Measured measured = measure(build, LooseFiles{{file}}, probes);
    Judgement judgement = judge(measured, {});
    benchmark::DoNotOptimize(to_json(explain(std::move(measured), std::move(judgement), {})));
  }
}

}  // namespace
}  // namespace cuda_budget

int main(int argc, char** argv) {
  using namespace cuda_budget;
  benchmark::Initialize(&argc, argv);
  if (argc != 2) {
    std::fputs("Usage: reader_benchmarks FILE\n", stderr);
    return 2;
  }
  for (const auto& [name, stage] : {std::pair("unpack cubins", &unpack_cubins),
                                    {"unpack and read", &unpack_and_read},
                                    {"measure with PTX and write JSON", &measure_and_write}}) {
    benchmark::RegisterBenchmark(name, stage, Path(argv[1]))
        ->Unit(benchmark::kMillisecond)
        ->MeasureProcessCPUTime();
  }
  benchmark::RunSpecifiedBenchmarks();
}
