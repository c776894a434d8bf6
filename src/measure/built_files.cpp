#include "measure/built_files.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/toolkit.hpp"
#include "measure/final_code.hpp"
#include "project/records.hpp"
#include "stored/spelling.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

Invocation command_of(const Build& build, const Build::Link& link) {
  if (!link.record.command) fail("the record of the link of {} has no command", link.target);
  return build.parse(*link.record.command);
}

bool is_the_projects(const Build& build, const DeviceObject& object) {
  const auto file = build.identify(object);
  return !object.member || (file && build.owns(*file)) ||
         (object.from_device_link && build.device_link_of(object));
}

/// Chooses the fatbins of a binary. Each is taken from the input that brought it, which has the
/// names. The project's own code always counts, and a prebuilt member if the host linker took it.
std::vector<Piece> pieces_of_binary(const Build& build, const std::vector<DeviceObject>& inputs,
                                    const std::vector<DeviceObject>& output) {
  std::set<std::string> unclaimed;
  for (const Piece& piece : final_code_of(output)) unclaimed.insert(hash_of(piece.code->bytes));
  std::vector<Piece> pieces;
  for (const Piece& piece : final_code_of(inputs)) {
    const DeviceObject& object = *piece.object;
    const bool linked = unclaimed.erase(hash_of(piece.code->bytes)) > 0;
    const bool nvidias = is_toolkit_library(object.path);
    if (!nvidias && (linked || is_the_projects(build, object))) {
      pieces.push_back(piece);
    } else {
      trace("{} is passed over: {}", to_text(name_of_object(object, build.roots())),
            nvidias ? "it is NVIDIA's" : "the linker did not take it");
    }
  }
  for (const Piece& piece : final_code_of(output)) {
    if (!unclaimed.empty() && unclaimed.contains(hash_of(piece.code->bytes)))
      pieces.push_back(piece);
  }
  return pieces;
}

ModuleCollector measure_binary(const Context& context, const Build::Link& link) {
  const Invocation command = command_of(context.build, link);
  // An input that cannot be read is no gap here. Whatever it brought is measured in the output.
  const std::vector<DeviceObject> inputs = open_link_inputs(command).objects;
  const OpenedFiles output = open_files({command.linked_file()});
  ModuleCollector collector;
  collector.gaps = output.gaps;
  for (const Path& input : link_inputs(command)) collector.provenance.linked_inputs.insert(input);
  // A binary keeps its relocatable code, which stands in where no input shows it.
  const bool inputs_show_it = std::ranges::any_of(inputs, [](const DeviceObject& input) {
    return !is_toolkit_library(input.path) &&
           std::ranges::any_of(input.code, &DeviceCode::relocatable);
  });
  collector.absorb(measure_final_code(
      context, pieces_of_binary(context.build, inputs, output.objects),
      {inputs_show_it ? &inputs : &output.objects, link.target, link.record.log, true,
       command.is_offload_link() ? std::optional(command) : std::nullopt}));
  // The file and its device link may both show the same loss.
  const auto is_loss = [](const Gap& gap) { return gap.kind == GapKind::not_linked; };
  if (std::ranges::count_if(collector.gaps, is_loss) > 1)
    collector.gaps.erase(std::ranges::find_if(collector.gaps, is_loss));
  return collector;
}

/// Returns the project's objects whose device code is in the binary. Where several have the same
/// code and the binary lacks some copies, it cannot be told which it took, so none is returned.
std::vector<DeviceObject> objects_found_in(std::vector<Path> files,
                                           const std::vector<DeviceObject>& binary) {
  std::erase_if(files, [](const Path& file) { return !is_file(file); });
  std::vector<DeviceObject> objects = open_files(files).objects;
  std::map<std::string, int> surplus;
  for (const DeviceObject& object : objects) {
    for (const DeviceCode& code : object.code) ++surplus[hash_of(code.bytes)];
  }
  for (const DeviceObject& object : binary) {
    for (const DeviceCode& code : object.code) --surplus[hash_of(code.bytes)];
  }
  std::erase_if(objects, [&](const DeviceObject& object) {
    return std::ranges::any_of(
        object.code, [&](const DeviceCode& code) { return surplus[hash_of(code.bytes)] != 0; });
  });
  return objects;
}

ModuleCollector measure_binary_of_unknown_link(const Context& context, const Path& file,
                                               std::vector<Path> objects) {
  const OpenedFiles output = open_files({file});
  const std::vector<DeviceObject> inputs = objects_found_in(std::move(objects), output.objects);
  // The binary's own copy of relocatable code stands in for the inputs that were not found.
  std::vector<DeviceObject> around = inputs;
  std::set<std::string_view> found;
  for (const DeviceObject& input : inputs) {
    for (const DeviceCode& code : input.code) found.insert(code.bytes);
  }
  for (const DeviceObject& object : output.objects) {
    std::erase_if(around.emplace_back(object).code,
                  [&](const DeviceCode& code) { return found.contains(code.bytes); });
  }
  ModuleCollector collector;
  collector.gaps = output.gaps;
  collector.absorb(measure_final_code(
      context, pieces_of_binary(context.build, inputs, output.objects), {&around, {}, {}, true}));
  collector.provenance.lacks_a_link = true;
  return collector;
}

}  // namespace

ModuleCollector measure_files(const Context& context, const std::vector<Path>& files) {
  const OpenedFiles opened = open_files(files);
  ModuleCollector collector;
  collector.gaps = opened.gaps;
  collector.absorb(measure_final_code(context, final_code_of(opened.objects), {&opened.objects}));
  return collector;
}

ModuleCollector measure_linked_file(const Context& context, const Path& file,
                                    const std::vector<Path>* objects) {
  if (const auto link = context.build.link_of(file)) return measure_binary(context, *link);
  return measure_binary_of_unknown_link(context, file,
                                        objects != nullptr ? *objects : context.build.objects());
}

}  // namespace cuda_budget
