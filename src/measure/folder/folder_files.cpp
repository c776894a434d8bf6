#include "measure/folder/folder_files.hpp"

#include <algorithm>

#include "measure/built_files.hpp"
#include "measure/final_code.hpp"
#include "measure/folder/triton_cache.hpp"
#include "project/records.hpp"

namespace cuda_budget {
namespace {

/// The launcher keeps a link's command beside its output. That is of use while the inputs are
/// there.
void add_link_beside(const Path& output, Build& build) {
  std::optional<Record> record = read_record(output, MappedFile(output).bytes());
  if (!record || !record->command) return;
  const Invocation link = build.parse(*record->command);
  if (link.phase == Phase::compile || link.linked_file() != output ||
      !std::ranges::all_of(link.input_files(), is_file))
    return;
  record->object = output.string();
  build.add_recorded_link(output.filename().string(), std::move(*record));
}

/// A module that is named after its source needs no file's name.
void absorb_object(ModuleCollector& all, ModuleCollector own, const std::string& name) {
  const bool has_source = std::ranges::none_of(
      own.modules, [](const CollectedModule& each) { return each.module.part.names.empty(); });
  all.absorb(std::move(own), has_source ? "" : name);
}

}  // namespace

ModuleCollector measure_folder_files(const Context& context, const FolderFiles& request) {
  const DistinctCode& code = *request.code;
  Build build = context.build;
  for (const Path& object : code.objects) build.add_object(object, std::nullopt);
  for (const DistinctCode::Linked& each : code.linked) add_link_beside(each.file, build);
  for (const Path& object : code.objects) add_link_beside(object, build);
  const Context own{build, context.probes, context.options};

  ModuleCollector all;
  all.gaps = code.gaps;
  for (const auto& [file, objects] : code.linked)
    all.absorb(measure_linked_file(own, file, &objects), request.name_of(file));

  std::vector<DeviceObject> relocatable;
  std::ranges::copy_if(code.unlinked, std::back_inserter(relocatable),
                       [](const DeviceObject& object) {
                         return std::ranges::any_of(object.code, &DeviceCode::relocatable);
                       });
  std::set<std::string> taken;
  for (const DeviceObject& object : code.unlinked) {
    const std::vector<DeviceObject> around{object};
    const std::set<std::string> ids(object.linked_module_ids.begin(),
                                    object.linked_module_ids.end());
    const std::vector<Piece> pieces = final_code_of(around);
    if (pieces.empty()) continue;
    std::vector<DeviceObject> inputs;
    for (std::size_t i = 0; !ids.empty() && i < relocatable.size(); ++i) {
      if (ids.contains(relocatable[i].code.front().module_id)) inputs.push_back(relocatable[i]);
    }
    taken.insert(ids.begin(), ids.end());
    ModuleCollector modules = measure_final_code(own, pieces, {&inputs});
    const std::optional<std::string> variant = add_triton_launch(object, modules);
    absorb_object(all, std::move(modules), variant.value_or(request.name_of(object.path)));
  }
  std::erase_if(relocatable, [&](const DeviceObject& object) {
    return taken.contains(object.code.front().module_id);
  });
  all.absorb(measure_final_code(own, {}, {&relocatable}), "unlinked");
  return all;
}

}  // namespace cuda_budget
