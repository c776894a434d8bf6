#include "measure/loader.hpp"

#include <algorithm>
#include <set>

#include "analysis/logged_figures.hpp"
#include "analysis/module_source.hpp"
#include "binary/host/host_object.hpp"
#include "build/records.hpp"
#include "compiler/toolkit.hpp"
#include "format/spelling.hpp"
#include "measure/unused_members.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"
#include "support/parallel.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

void add_what_the_build_knows(const Build& build, const DeviceObject& object, LoadedUnit& loaded) {
  const auto path =
      object.host_linked || object.from_device_link ? std::nullopt : build.identify(object);
  if (!path) return;
  Origin& origin = loaded.unit.origin;
  origin.library = build.library_of(*path);
  const auto record = read_record(*path, object.bytes);
  const auto command = record && record->command ? record->command : build.compile_of(*path);
  const auto compile = command ? std::optional(build.parse(*command)) : std::nullopt;
  if (const auto source = compile ? source_of(*compile, *path) : std::nullopt) {
    origin.source = build.roots().stored(*source);
    loaded.provenance.compiles[origin.unit()] = {*compile, *source, *path};
  }
  if (record) {
    apply_spills(loaded.unit.images, record->log.runs);
    loaded.messages = record->log.messages;
  } else if (build.owns(*path)) {
    loaded.provenance.unrecorded_objects.insert(*path);
  }
}

bool may_call_device_runtime(const Unit& unit) {
  return std::ranges::any_of(unit.images, [](const Image& image) {
    return image.code == Code::lto ||
           std::ranges::any_of(image.functions, [](const Function& function) {
             return !function.defined && contains(function.mangled, "cuda");
           });
  });
}

}  // namespace

std::vector<const Unit*> LinkUnits::units() const {
  std::vector<const Unit*> all;
  for (const Unit& unit : loaded) all.push_back(&unit);
  return all;
}

bool LinkUnits::holds_lto_code() const {
  return std::ranges::any_of(loaded, [](const Unit& unit) { return unit.holds(Code::lto); });
}

bool LinkUnits::holds_own_code() const {
  return std::ranges::any_of(loaded, [](const Unit& unit) { return !unit.origin.toolkit; });
}

std::vector<Arch> LinkUnits::archs() const {
  const bool has_own = holds_own_code();
  std::set<Arch> found;
  for (const Unit& unit : loaded) {
    if (unit.origin.toolkit && has_own) continue;
    for (const Image* image : measured_images(unit)) found.insert(image->arch);
  }
  return {found.begin(), found.end()};
}

OpenedFiles open_files(const std::vector<Path>& files) {
  OpenedFiles opened;
  for (const Path& file : files) {
    try {
      append(opened.objects, open_device_file(file));
    } catch (const Error& error) {
      trace("a gap: {}", error.what());
      opened.gaps.push_back({GapKind::unreadable, file.filename(), error.what()});
    }
  }
  return opened;
}

OpenedFiles open_link_inputs(const Invocation& link) {
  std::vector<Path> files = link_inputs(link);
  std::erase_if(files, [](const Path& file) {
    const bool shared = is_shared_library(file);
    if (!shared && may_hold_device_code(file)) return false;
    trace("{} is passed over: it is {}", file.string(),
          shared ? "a shared library" : "not an object or archive");
    return true;
  });
  return open_files(files);
}

LoadedUnit load_unit(const Build& build, const DeviceObject& object, const DeviceCode& code,
                     PtxUse ptx_use) {
  LoadedUnit loaded;
  Unit& unit = loaded.unit;
  unit.origin = {code.source, name_of_object(object, build.roots()), {}, false};
  unit.origin.toolkit =
      is_toolkit_library(object.path) || code.source == Location{"cuda_device_runtime.cu"};
  unit.module_id = object.module_id;
  unit.host_references = object.host_references;
  try {
    if (unit.origin.toolkit) {
      ptx_use = code.relocatable ? PtxUse::without_machine_code : PtxUse::if_figures_need_it;
    }
    unit.images = read_images(code, ptx_use);
    if (!object.host_linked && unit.holds(Code::lto)) {
      for (const std::string_view name : read_host_symbols(object.bytes).defined) {
        unit.host_symbols.emplace_back(name);
      }
    }
    add_what_the_build_knows(build, object, loaded);
  } catch (const Error& error) {
    const std::string name = to_text(unit.origin.object);
    loaded.gap = Gap{GapKind::unreadable, name, error.within(name).what()};
    trace("a gap: {}", loaded.gap->reason);
  }
  object.file->release(code.bytes);
  return loaded;
}

LinkUnits load_relocatable(const Build& build, const std::vector<DeviceObject>& objects,
                           PtxUse ptx_use) {
  std::vector<std::pair<const DeviceObject*, const DeviceCode*>> pieces;
  for (const DeviceObject& object : objects) {
    for (const DeviceCode& code : object.code) {
      if (code.relocatable) pieces.emplace_back(&object, &code);
    }
  }
  std::vector<LoadedUnit> loaded(pieces.size());
  for_each_index(pieces.size(), [&](std::size_t i) {
    loaded[i] = load_unit(build, *pieces[i].first, *pieces[i].second, ptx_use);
  });
  LinkUnits link;
  for (LoadedUnit& one : loaded) {
    link.loaded.push_back(std::move(one.unit));
    link.provenance.merge(std::move(one.provenance));
    if (one.gap) link.gaps.push_back(*one.gap);
  }
  return link;
}

LinkUnits load_link_inputs(const Build& build, const Invocation& link) {
  auto [objects, gaps] = open_link_inputs(link);
  // The device runtime holds every architecture, so it is read only for links that may call it.
  const auto runtime = std::stable_partition(
      objects.begin(), objects.end(),
      [](const DeviceObject& object) { return !is_device_runtime(object.path); });
  const std::vector<DeviceObject> runtime_objects(runtime, objects.end());
  objects.erase(runtime, objects.end());
  LinkUnits units = load_relocatable(build, objects);
  append(units.gaps, gaps);
  units.provenance.unused_members = find_unused_members(build, objects, units);
  if (std::ranges::any_of(units.loaded, may_call_device_runtime)) {
    append(units.loaded, load_relocatable(build, runtime_objects).loaded);
  }
  return units;
}

}  // namespace cuda_budget
