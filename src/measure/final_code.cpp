#include "measure/final_code.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <set>

#include "binary/host/coff_file.hpp"
#include "compiler/toolkit.hpp"
#include "measure/device_link.hpp"
#include "measure/roles.hpp"
#include "stored/spelling.hpp"
#include "support/parallel.hpp"

namespace cuda_budget {
namespace {

/// A whole program is measured at once, so that its images can be freed. A link result is kept
/// until all pieces are read, since loading its inputs uses every thread again.
struct ReadPiece {
  UnitRole role = UnitRole::whole_program;
  ModuleCollector collector;
  std::optional<Unit> link_result;
};

ModulePart part_of(const Piece& piece, const Unit& unit) {
  if (piece.code->embedded_as)
    return ModulePart{}.within(std::string(ModulePart::embedded_prefix) + *piece.code->embedded_as);
  if (unit.origin.source) {
    // A file's tile kernels have a fatbin of their own, and so are a second module.
    const ModulePart part = ModulePart{}.within(to_text(*unit.origin.source));
    return unit.holds(Code::tile) ? part.within("tile") : part;
  }
  // Nothing in an object of Microsoft's compiler names its source.
  const bool is_one_of_many = piece.object->member || unit.origin.library;
  if (is_one_of_many && coff_kind(piece.object->bytes) != CoffKind::none) {
    const ObjectName& name = unit.origin.object;
    return ModulePart{}.within(name.member.value_or(name.file));
  }
  // Embedded code comes last in its object, and does not change the names of the rest.
  if (piece.object->code.size() == 1 || piece.object->code[1].embedded_as) return {};
  return {{}, static_cast<Size>(piece.code - piece.object->code.data() + 1)};
}

ReadPiece read_piece(const Context& context, const Piece& piece,
                     const std::vector<const Unit*>& link_inputs) {
  LoadedUnit loaded = load_unit(context.build, *piece.object, *piece.code, context.options.reading);
  ReadPiece read;
  if (loaded.gap) read.collector.gaps.push_back(*loaded.gap);
  if (loaded.is_unreadable()) {
    if (piece.object->from_device_link) read.role = UnitRole::link_result;
    return read;
  }
  read.role = role_of(*piece.object, *piece.code, loaded.unit, link_inputs);
  if (read.role == UnitRole::link_result) {
    read.link_result = std::move(loaded.unit);
    return read;
  }
  for (const Image* image : measured_images(loaded.unit)) {
    // Some libraries keep relocatable cubins among their final code, to link at run time.
    ModuleSource source = lone_source(loaded.unit, *image);
    source.messages = messages_on(loaded.messages, image->arch);
    read.collector.add(source, part_of(piece, loaded.unit));
  }
  read.collector.provenance = std::move(loaded.provenance);
  return read;
}

std::vector<ReadPiece> read_pieces(const Context& context, const std::vector<Piece>& pieces,
                                   const std::vector<const Unit*>& link_inputs) {
  std::vector<ReadPiece> read(pieces.size());
  std::atomic<std::size_t> done = 0;
  // Largest first, so that no thread is left alone with a large one at the end.
  std::vector<std::size_t> order(pieces.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order, std::greater{},
                    [&](std::size_t i) { return pieces[i].code->bytes.size(); });
  for_each_index(pieces.size(), [&](std::size_t turn) {
    read[order[turn]] = read_piece(context, pieces[order[turn]], link_inputs);
    if (context.options.progress) context.options.progress(++done, pieces.size());
  });
  return read;
}

/// Loads the relocatable code around the pieces once, and only if it is asked for.
class Neighbours {
 public:
  Neighbours(const Context& context, const std::vector<DeviceObject>& objects)
      : context_(&context), objects_(&objects) {}

  const LinkUnits& load() {
    if (!units_) units_ = load_relocatable(context_->build, *objects_, context_->options.reading);
    return *units_;
  }

 private:
  const Context* context_;
  const std::vector<DeviceObject>* objects_;
  std::optional<LinkUnits> units_;
};

/// The object of a device link lists the units that it took. Returns the objects with those units,
/// or with all if nothing is listed, and then the objects with the relocatable code that no link
/// took.
std::pair<std::vector<DeviceObject>, std::vector<DeviceObject>> split_by_device_link(
    const std::vector<DeviceObject>& objects) {
  std::set<std::string_view> linked;
  for (const DeviceObject& object : objects)
    linked.insert(object.linked_module_ids.begin(), object.linked_module_ids.end());
  std::pair<std::vector<DeviceObject>, std::vector<DeviceObject>> parts;
  for (const DeviceObject& object : objects) {
    const auto is_left_out = [&](const DeviceCode& code) {
      return !linked.empty() && code.relocatable && !code.module_id.empty() &&
             !linked.contains(code.module_id);
    };
    if (std::ranges::none_of(object.code, &DeviceCode::relocatable)) continue;
    const bool left_out =
        std::ranges::all_of(object.code, is_left_out) && !is_toolkit_library(object.path);
    (left_out ? parts.second : parts.first).push_back(object);
  }
  return parts;
}

ModuleCollector measure_link_result(const Context& context, const DeviceObject& object, Unit result,
                                    const Surroundings& around, Neighbours& neighbours) {
  const bool is_link_output = object.from_device_link && !object.host_linked;
  const auto link = is_link_output ? context.build.device_link_of(object) : std::nullopt;
  ModuleCollector collector;
  if (link && link->record.command) {
    const Invocation command = context.build.parse(*link->record.command);
    const bool is_anothers =
        object.member && !around.target.empty() && link->target != around.target;
    collector.absorb(measure_linked(std::move(result), load_link_inputs(context.build, command),
                                    link->record.log, command),
                     is_anothers ? link->target : "");
  } else {
    collector =
        measure_linked(std::move(result), neighbours.load(), around.log, around.offload_link);
    collector.provenance.lacks_a_link |= is_link_output;
  }
  return collector;
}

}  // namespace

std::vector<Piece> final_code_of(const std::vector<DeviceObject>& objects) {
  std::vector<Piece> pieces;
  for (const DeviceObject& object : objects) {
    for (const DeviceCode& code : object.code) {
      if (!code.relocatable) pieces.push_back({&object, &code});
    }
  }
  // The first module tells the toolkit, and embedded code may be from any.
  std::stable_partition(pieces.begin(), pieces.end(),
                        [](const Piece& piece) { return !piece.code->embedded_as; });
  return pieces;
}

ModuleCollector measure_final_code(const Context& context, const std::vector<Piece>& pieces,
                                   const Surroundings& around) {
  const auto [taken, left_out] = split_by_device_link(*around.objects);
  Neighbours neighbours(context, taken);
  const bool roles_need_inputs = std::ranges::any_of(pieces, [](const Piece& piece) {
    return piece.object->from_device_link && piece.object->host_linked;
  });
  std::vector<ReadPiece> read = read_pieces(
      context, pieces, roles_need_inputs ? neighbours.load().units() : std::vector<const Unit*>{});
  ModuleCollector collector;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (auto& result = read[i].link_result) {
      collector.absorb(
          measure_link_result(context, *pieces[i].object, std::move(*result), around, neighbours));
    }
    collector.absorb(std::move(read[i].collector));
  }
  const bool any_link =
      std::ranges::find(read, UnitRole::link_result, &ReadPiece::role) != read.end();
  if (!any_link && (!around.of_a_host_link || neighbours.load().holds_own_code())) {
    collector.absorb(measure_unlinked(neighbours.load(), ModuleKind::unlinked));
  }
  // A host link takes no such code, or fails for the lack of its device link.
  if (!left_out.empty() && !around.of_a_host_link) {
    collector.absorb(
        measure_unlinked(load_relocatable(context.build, left_out, context.options.reading),
                         ModuleKind::unlinked),
        "unlinked");
  }
  // The link's own image comes first, so that it keeps its plain name and tells the toolkit.
  std::stable_partition(
      collector.modules.begin(), collector.modules.end(),
      [](const CollectedModule& measured) { return measured.module.part.is_own_link(); });
  return collector;
}

ModuleCollector measure_whole_programs(const Context& context, const std::vector<Path>& files) {
  const OpenedFiles opened = open_files(files);
  ModuleCollector collector;
  collector.gaps = opened.gaps;
  for (ReadPiece& read : read_pieces(context, final_code_of(opened.objects), {})) {
    collector.absorb(std::move(read.collector));
  }
  return collector;
}

}  // namespace cuda_budget
