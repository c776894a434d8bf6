#include "measure/loader.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "binary/content.hpp"
#include "binary/device/offload.hpp"
#include "binary/host/host_object.hpp"
#include "compiler/toolkit.hpp"
#include "figures/logged_figures.hpp"
#include "figures/module_source.hpp"
#include "measure/lost_kernels.hpp"
#include "measure/unused_members.hpp"
#include "project/records.hpp"
#include "stored/spelling.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"
#include "support/parallel.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

/// One command may compile and link, and the record of its output then serves each of its sources.
void add_source_of_program(const Build& build, const DeviceObject& program, LoadedUnit& loaded) {
  Origin& origin = loaded.unit.origin;
  const auto record = origin.source ? read_record(program.path, program.bytes) : std::nullopt;
  auto compile = record ? build.compile_of(program.path, record) : std::nullopt;
  if (!compile || !record) return;
  std::erase_if(compile->sources, [&](const Path& each) {
    return each.stem() != Path(origin.source.value().file).stem();
  });
  if (compile->sources.size() != 1) return;
  compile->phase = Phase::compile;
  compile->learn_targets(loaded.unit.carries);
  origin.source = build.roots().stored(compile->sources.front());
  loaded.provenance.compiles[origin.unit()] = {*compile, compile->sources.front(), program.path};
  apply_spills(loaded.unit.images, record->log);
}

void add_what_the_build_knows(const Build& build, const DeviceObject& object, LoadedUnit& loaded) {
  if (object.host_linked) add_source_of_program(build, object, loaded);
  const auto path =
      object.host_linked || object.from_device_link ? std::nullopt : build.identify(object);
  if (!path) return;
  Origin& origin = loaded.unit.origin;
  origin.library = build.library_of(*path);
  if (build.owns(*path)) origin.toolkit = false;
  const auto record = read_record(*path, object.bytes);
  auto compile = build.compile_of(*path, record);
  if (compile) compile->learn_targets(loaded.unit.carries);
  if (const auto source = compile ? source_of(*compile, *path) : std::nullopt) {
    origin.source = build.roots().stored(*source);
    loaded.provenance.compiles[origin.unit()] = {*compile, *source, *path};
  }
  if (record) {
    apply_spills(loaded.unit.images, record->log);
    loaded.messages = record->log.messages;
  } else if (build.owns(*path)) {
    loaded.provenance.unrecorded_objects.insert(*path);
  }
}

/// NVIDIA's code comes with no log. Where it marks no spills, only its stores to its frame could be
/// some.
void bound_unknown_spills(Unit& unit) {
  for (Image& image : unit.images) {
    for (Function& function : image.functions) {
      if (!function.spills && function.frame_stores)
        function.spills = Spills{0, 0, *function.frame_stores};
    }
  }
}

enum class Use : std::uint8_t { by_itself, in_a_link };

void take_object(DeviceObject object, Use use, OpenedFiles& opened) {
  const std::string file = object.path.filename();
  const std::string name = object.member ? formatted("{}({})", file, *object.member) : file;
  // Text may be a linker script or lie in an archive, but a file that is given by itself is meant
  // to be code. Code that is hidden from us is hidden from nvlink too, and shows in a host link's
  // output.
  const bool is_text = object.content == Content::text;
  const bool suits_a_link =
      use == Use::in_a_link && (is_text || object.content == Content::hidden_code);
  const bool is_harmless = suits_a_link || (object.problem.empty() && (!is_text || object.member));
  if (is_harmless) {
    trace("{}{} holds {}", object.path.string(), name.substr(file.size()),
          describe(object.content));
    if (!object.lost_kernels.empty())
      opened.gaps.push_back(gap_of_lost_kernels(name, object.lost_kernels));
    opened.objects.push_back(std::move(object));
    return;
  }
  const GapKind kind =
      object.content == Content::driver_code ? GapKind::driver_code : GapKind::unreadable;
  opened.gaps.push_back({kind, name, problem_of(object)});
  trace("a gap: {}", opened.gaps.back().reason);
}

OpenedFiles open_for(Use use, const std::vector<Path>& files) {
  OpenedFiles opened;
  for (const Path& file : files) {
    try {
      for (DeviceObject& object : open_objects(file)) take_object(std::move(object), use, opened);
    } catch (const Error& error) {
      trace("a gap: {}", error.what());
      opened.gaps.push_back({GapKind::unreadable, file.filename(), error.what()});
    }
  }
  return opened;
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

bool LinkUnits::holds_offloaded_bitcode() const {
  return std::ranges::any_of(
      loaded, [](const Unit& unit) { return unit.offloaded && unit.holds(Code::lto); });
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

OpenedFiles open_files(const std::vector<Path>& files) { return open_for(Use::by_itself, files); }

OpenedFiles open_link_inputs(const Invocation& link) {
  std::vector<Path> files = link_inputs(link);
  std::erase_if(files, [](const Path& file) {
    if (is_shared_library(file))
      trace("{} brings no code into the link: it is a shared library", file.string());
    return is_shared_library(file);
  });
  return open_for(Use::in_a_link, files);
}

Unit read_unit(const DeviceCode& code, Origin origin, ReadOptions reading) {
  Unit unit;
  unit.origin = std::move(origin);
  unit.module_id = code.module_id;
  unit.compiler = code.compiler;
  unit.offloaded = code.relocatable && is_offload_binary(code.bytes);
  unit.images = read_images(code, reading);
  unit.carries = carried_code(code, unit.images);
  return unit;
}

LoadedUnit load_unit(const Build& build, const DeviceObject& object, const DeviceCode& code,
                     ReadOptions reading) {
  LoadedUnit loaded;
  Unit& unit = loaded.unit;
  unit.origin = {code.source, name_of_object(object, build.roots()), {}, false};
  unit.origin.toolkit =
      is_toolkit_library(object.path) || code.source == Location{"cuda_device_runtime.cu"};
  try {
    if (unit.origin.toolkit) {
      reading.ptx_use =
          code.relocatable ? PtxUse::without_machine_code : PtxUse::if_figures_need_it;
    } else if (object.host_linked && reading.ptx_use == PtxUse::always) {
      reading.ptx_use =
          PtxUse::if_it_adds_detail;  // No log of ptxas will be held against this PTX.
    }
    unit = read_unit(code, unit.origin, reading);
    unit.host_references = object.host_references;
    if (!object.host_linked && unit.holds(Code::lto)) {
      for (const std::string_view name : read_host_symbols(object.bytes).defined) {
        unit.host_symbols.emplace_back(name);
      }
    }
    // The command and log of an object say nothing of code that it merely carries.
    if (!code.embedded_as) add_what_the_build_knows(build, object, loaded);
    if (unit.origin.toolkit) bound_unknown_spills(unit);
    if (const auto unknown = unknown_code_in(code)) {
      const std::string name = to_text(unit.origin.object);
      loaded.gap = Gap{unit.holds(Code::machine) ? GapKind::unknown_code : GapKind::unreadable,
                       name, name + ": " + *unknown};
    }
  } catch (const Error& error) {
    const std::string name = to_text(unit.origin.object);
    loaded.gap = Gap{GapKind::unreadable, name, error.within(name).what()};
  }
  if (loaded.gap) trace("a gap: {}", loaded.gap->reason);
  object.file->release(code.bytes);
  return loaded;
}

LinkUnits load_relocatable(const Build& build, const std::vector<DeviceObject>& objects,
                           ReadOptions reading) {
  std::vector<std::pair<const DeviceObject*, const DeviceCode*>> pieces;
  for (const DeviceObject& object : objects) {
    for (const DeviceCode& code : object.code) {
      if (code.relocatable) pieces.emplace_back(&object, &code);
    }
  }
  std::vector<LoadedUnit> loaded(pieces.size());
  for_each_index(pieces.size(), [&](std::size_t i) {
    loaded[i] = load_unit(build, *pieces[i].first, *pieces[i].second, reading);
  });
  LinkUnits link;
  std::map<UnitKey, Size> uses;
  for (LoadedUnit& one : loaded) {
    // Without their folders, two sources in one file or two members of an archive can have one
    // name.
    if (const Size nth = ++uses[one.unit.origin.unit()]; nth > 1) {
      ObjectName& name = one.unit.origin.object;
      (name.member ? *name.member : name.file) += formatted(" #{}", nth);
    }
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
