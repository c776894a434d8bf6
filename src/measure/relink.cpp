#include "measure/relink.hpp"

#include <algorithm>

#include "binary/host/host_file.hpp"
#include "compiler/device_linker.hpp"
#include "compiler/side_commands.hpp"
#include "measure/built_files.hpp"
#include "measure/device_link.hpp"
#include "measure/failed/command.hpp"
#include "measure/failed/modelled_link.hpp"
#include "measure/final_code.hpp"
#include "os/system.hpp"
#include "support/lists.hpp"

namespace cuda_budget {
namespace {

ModuleCollector modelled(const Build& build, const Invocation& link, const std::string& why) {
  ModuleCollector collector = model_device_link(build, link);
  collector.warnings.push_back({{}, "the link is modelled from its inputs, because " + why});
  return collector;
}

}  // namespace

ModuleCollector run_device_link(const Context& context, const Invocation& link) {
  if (link.barred) {
    return modelled(context.build, link,
                    link.barred == Obstacle::probes_off
                        ? "CUDA_BUDGET_PROBE is OFF"
                        : "its command is not known to be safe to run. If you trust this build "
                          "folder, add --trust");
  }
  if (!device_linker_of(link)) {
    const bool needs_nvcc = link.driver == Driver::nvcc || !link.is_cuda();
    return modelled(context.build, link, needs_nvcc ? "no nvcc was found" : "no nvlink was found");
  }
  const Rerun result = device_link_again(
      context.probes, link,
      link.lto ? "running the LTO link in a temporary folder, which can take long. "
                 "CUDA_BUDGET_PROBE=OFF skips this."
               : "");
  if (result.exit.ok()) return measure_device_link(context, link, result.linked, result.log);
  ModuleCollector failure = measure_failure(context, link, result.log, result.exit);
  if (failure.modules.empty()) failure.absorb(model_device_link(context.build, link));
  return failure;
}

ModuleCollector measure_as_link(const Context& context, const std::vector<Path>& files) {
  const OpenedFiles opened = open_files(files);
  const LinkUnits inputs =
      load_relocatable(context.build, opened.objects, {PtxUse::without_machine_code});
  if (inputs.loaded.empty() || !opened.gaps.empty() || !inputs.gaps.empty() ||
      inputs.holds_offloaded_bitcode())
    return measure_files(context, files);
  const bool lto = std::ranges::any_of(inputs.loaded, [](const Unit& unit) {
    return unit.holds(Code::lto) && !unit.holds(Code::machine);
  });
  // nvlink passes over the objects of another system without a word.
  const bool any_foreign = std::ranges::any_of(opened.objects, [](const DeviceObject& object) {
    return !object.code.empty() && is_host_file(object.bytes) && is_elf(object.bytes) == on_windows;
  });
  Invocation link = std::ranges::any_of(inputs.loaded, &Unit::offloaded)
                        ? offload_link_of_files(files, inputs.archs())
                        : device_link_of_files(files, inputs.archs(), lto);
  // This command is our own, and only an LTO link takes long enough to be worth forbidding.
  if (lto && context.build.trust() == Trust::nothing) link.barred = Obstacle::probes_off;
  ModuleCollector collector =
      any_foreign ? modelled(context.build, link, "nvlink reads only the objects of its own system")
                  : run_device_link(context, link);
  collector.absorb(measure_whole_programs(context, files));
  return collector;
}

}  // namespace cuda_budget
