#include "measure/measure.hpp"

#include <algorithm>

#include "measure/built_files.hpp"
#include "measure/code_files.hpp"
#include "measure/failed/command.hpp"
#include "measure/folder/folder_files.hpp"
#include "measure/host_launches.hpp"
#include "measure/loader.hpp"
#include "measure/relink.hpp"
#include "measure/stored_code.hpp"
#include "measure/targets.hpp"
#include "stored/spelling.hpp"

namespace cuda_budget {
namespace {

Measured named_after(const BuildTarget& target, ModuleCollector collector, const Context& context) {
  Measured measured = name_modules(std::move(collector), target.name, context.build.roots());
  if (!target.config.empty()) measured.config = target.config;
  return measured;
}

Measured measure_request(const Context& context, const BuiltTarget& request) {
  return named_after(request.target,
                     measure_built_target(context, request.target, request.coverage), context);
}

Measured measure_request(const Context& context, const FolderTargets& request) {
  std::vector<TargetModules> found = measure_folder_targets(context, request);
  if (found.size() == 1) {
    return name_modules(std::move(found.front().collector), found.front().target->name,
                        context.build.roots());
  }
  // Where only one configuration was built, targets keep their plain names.
  const bool one_config = std::ranges::all_of(found, [&](const TargetModules& entry) {
    return entry.target->config == found.front().target->config;
  });
  ModuleCollector all;
  for (auto& [target, collector, in_a_link] : found) {
    all.absorb(std::move(collector),
               one_config ? target->name : target->config + "/" + target->name);
  }
  return name_modules(std::move(all), request.name, context.build.roots());
}

/// A device link's object and that link's inputs are one module, however they are listed.
bool hold_a_device_link(const std::vector<Path>& files) {
  return std::ranges::any_of(open_files(files).objects, [](const DeviceObject& object) {
    return object.from_device_link && !object.host_linked && !object.member;
  });
}

Measured measure_request(const Context& context, const LooseFiles& request) {
  const std::vector<Path>& files = request.files;
  const Roots& roots = context.build.roots();
  ModuleCollector collector;
  if (request.as_one_link) {
    collector = measure_as_link(context, files);
  } else if (files.size() == 1 || hold_a_device_link(files)) {
    collector = measure_files(context, files);
  } else {
    for (const Path& file : files)
      collector.absorb(measure_files(context, {file}), to_text(roots.stored(file)));
  }
  std::string name = request.as_one_link ? "link" : "inputs";
  if (files.size() == 1) name = files.front().filename().string();
  return name_modules(std::move(collector), request.name.empty() ? name : request.name, roots);
}

Measured measure_request(const Context& context, const FolderFiles& request) {
  return name_modules(measure_folder_files(context, request), request.name, context.build.roots());
}

Measured measure_request(const Context& context, const FailedCommand& request) {
  return name_modules(measure_failure(context, request.command, request.log, request.exit),
                      request.name, context.build.roots());
}

}  // namespace

Measured measure(const Build& build, const MeasureRequest& request, ProbeRunner& probes,
                 const MeasureOptions& options) {
  const Context context{build, probes, options};
  Measured measured =
      std::visit([&](const auto& chosen) { return measure_request(context, chosen); }, request);
  measured.provenance.files = code_files_of(build, request);
  if (measured.complete && !measured.modules.empty()) add_launches(measured);
  add_size(measured, build, request, options);
  return measured;
}

std::vector<TargetFigures> measure_each(const Build& build, const FolderTargets& request,
                                        ProbeRunner& probes, const MeasureOptions& options) {
  const Context context{build, probes, options};
  std::vector<TargetFigures> all;
  for (auto& [target, collector, in_a_link] : measure_folder_targets(context, request)) {
    all.push_back({target, named_after(*target, std::move(collector), context), in_a_link});
    all.back().measured.provenance.files = code_files_of(build, BuiltTarget{*target});
    if (all.back().measured.complete) add_launches(all.back().measured);
    // Its rules may limit its size, whatever is to be shown.
    const MeasureOptions sizing{.size_detail = std::max(options.size_detail, SizeDetail::outline)};
    add_size(all.back().measured, build, FolderTargets{target->name, {*target}, {target->name}},
             sizing);
  }
  return all;
}

}  // namespace cuda_budget
