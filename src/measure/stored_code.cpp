#include "measure/stored_code.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <unordered_map>

#include "binary/containers.hpp"
#include "compiler/toolkit.hpp"
#include "measure/linked_members.hpp"
#include "measure/loader.hpp"
#include "project/records.hpp"
#include "size/views.hpp"
#include "stored/spelling.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

/// The units of a link's inputs, which know their sources, by their bytes. Two files may compile to
/// the same bytes, so each unit is handed out once, in link order.
using InputUnits = std::unordered_map<std::string_view, std::deque<StoredUnit>>;

class LedgerWriter {
 public:
  LedgerWriter(const Build& build, SizeDetail detail) : build_(&build) { ledger_.detail = detail; }

  void add(const BuiltTarget& request) { add_target(request.target, true); }

  void add(const FolderTargets& request) {
    std::set<Path> linked;
    Words known;
    for (const BuildTarget& target : request.targets) {
      known.push_back(target.name);
      if (!target.link || !std::ranges::any_of(target.objects, is_file)) continue;
      for (const Path& file : target.link->input_files()) linked.insert(file);
    }
    for (const std::string& name : request.wanted) {
      if (!is_among(name, known)) {
        fail("this build has no target \"{}\"; it has {}", name, list_some(known, 10));
      }
    }
    const auto is_linked = [&](const Path& file) { return linked.contains(file); };
    for (const BuildTarget& target : request.targets) {
      // A static or object library counts in the links that take it.
      const bool counts_elsewhere =
          !target.link && (std::ranges::any_of(target.objects, is_linked) ||
                           (target.file && is_linked(*target.file)));
      if (request.wanted.empty() ? !counts_elsewhere : is_among(target.name, request.wanted)) {
        add_target(target, false);
      }
    }
  }

  /// Objects that are named together are taken to be meant for one link.
  void add(const LooseFiles& request) {
    const Index of_objects = next_binary_++;
    for (const Path& file : request.files) {
      const std::vector<DeviceObject> objects = open_device_file(file);
      const bool is_whole =
          !objects.empty() && (objects.front().host_linked || objects.front().member);
      add_objects(objects, is_whole && !request.as_one_link ? next_binary_++ : of_objects);
      ledger_.file_bytes += std::filesystem::file_size(file);
    }
  }

  void add(const FolderFiles& request) {
    for (const DistinctCode::Linked& each : request.code->linked) {
      add_objects(open_device_file(each.file), next_binary_++);
      ledger_.file_bytes += std::filesystem::file_size(each.file);
    }
    add_objects(request.code->unlinked, next_binary_++);
    for (const DeviceObject& object : request.code->unlinked)
      ledger_.file_bytes += object.bytes.size();
  }

  void add(const FailedCommand& request) { add_inputs_of(request.command); }

  SizeLedger take() && { return std::move(ledger_); }

 private:
  void add_target(const BuildTarget& target, bool is_built) {
    const Path file = target.file.value_or(Path());
    if (target.file && (is_built || is_file(file))) {
      const std::vector<DeviceObject> objects =
          target.is_archive ? std::vector<DeviceObject>{} : inputs_of(file);
      InputUnits inputs = units_by_bytes(objects);
      add_objects(open_device_file(file), next_binary_++, &inputs);
      ledger_.file_bytes += std::filesystem::file_size(file);
    } else if (target.link && std::ranges::any_of(target.objects, is_file)) {
      add_inputs_of(*target.link);
    } else {
      const Index binary = next_binary_++;
      for (const Path& object : target.objects) {
        if (!is_file(object)) continue;
        add_objects(open_files({object}).objects, binary);
        ledger_.file_bytes += std::filesystem::file_size(object);
      }
    }
  }

  void add_inputs_of(const Invocation& link) {
    const std::vector<DeviceObject> taken = objects_taken_by(link, open_link_inputs(link).objects);
    for (const DeviceObject& object : taken) ledger_.file_bytes += object.bytes.size();
    const std::size_t first = ledger_.units.size();
    add_objects(taken, next_binary_++);
    for (std::size_t i = first; i < ledger_.units.size(); ++i)
      ledger_.units[i].in_linked_file = true;
  }

  /// An outline names no file, so it has no use for them.
  [[nodiscard]] std::vector<DeviceObject> inputs_of(const Path& output) const {
    const auto link = ledger_.detail == SizeDetail::full ? build_->link_of(output) : std::nullopt;
    if (!link || !link->record.command) return {};
    return open_link_inputs(build_->parse(*link->record.command)).objects;
  }

  /// The keys point into `objects`.
  [[nodiscard]] InputUnits units_by_bytes(const std::vector<DeviceObject>& objects) const {
    InputUnits units;
    for (const DeviceObject& object : objects) {
      for (const Container& container : containers_of(object).all) {
        units[container.code.bytes].push_back(unit_of(object, container, 0));
      }
    }
    return units;
  }

  void add_objects(const std::vector<DeviceObject>& objects, Index binary,
                   InputUnits* inputs = nullptr) {
    for (const DeviceObject& object : objects) {
      const Containers containers = containers_of(object);
      ledger_.padding += containers.padding;
      for (std::size_t i = 0; i < containers.all.size(); ++i) {
        StoredUnit unit = unit_of(object, containers.all[i], i + 1);
        if (inputs != nullptr && !inputs->empty()) take_names(*inputs, unit);
        unit.binary = binary;
        ledger_.units.push_back(std::move(unit));
      }
    }
  }

  static void take_names(InputUnits& inputs, StoredUnit& unit) {
    const auto found = inputs.find(unit.code.bytes);
    if (found == inputs.end() || found->second.empty()) return;
    std::deque<StoredUnit>& twins = found->second;
    auto input = std::ranges::find_if(
        twins, [&](const StoredUnit& twin) { return twin.code.source == unit.code.source; });
    if (input == twins.end()) input = twins.begin();
    unit.file = std::move(input->file);
    unit.file_is_source = input->file_is_source;
    unit.library = std::move(input->library);
    unit.prebuilt = input->prebuilt;
    unit.compile = std::move(input->compile);
    unit.may_be_link_result = input->may_be_link_result;
    twins.erase(input);
  }

  /// `number` is the container's place in its object, from 1.
  [[nodiscard]] StoredUnit unit_of(const DeviceObject& object, const Container& container,
                                   std::size_t number) const {
    const DeviceCode& code = container.code;
    StoredUnit unit;
    unit.mapping = object.file;
    unit.code = code;
    unit.section = container.section;
    unit.in_linked_file = object.host_linked;
    unit.may_be_link_result =
        object.from_device_link && !code.relocatable && !code.embedded_as && !code.source;
    unit.is_link_result = code.from_offload_link;
    unit.prebuilt = is_toolkit_library(object.path);
    unit.library = object.path.filename().string();
    unit.file_is_source = code.source.has_value();
    if (code.embedded_as) {
      unit.file = std::string(ModulePart::embedded_prefix) + *code.embedded_as;
    } else if (code.source) {
      unit.file = to_text(*code.source);
    } else {
      unit.file = object.host_linked ? formatted("fatbin {}", number)
                                     : to_text(name_of_object(object, build_->roots()));
    }
    if (ledger_.detail == SizeDetail::full && !object.host_linked) add_build_facts(object, unit);
    return unit;
  }

  void add_build_facts(const DeviceObject& object, StoredUnit& unit) const {
    const auto path = build_->identify(object);
    if (!path) return;
    unit.library = build_->library_of(*path).value_or(unit.library);
    if (unit.code.embedded_as || object.from_device_link) return;
    const auto compile = build_->compile_of(*path, read_record(*path, object.bytes));
    if (!compile) return;
    if (const auto source = source_of(*compile, *path)) {
      unit.file = to_text(build_->roots().stored(*source));
      unit.file_is_source = true;
      if (!compile->barred) unit.compile = Compile{*compile, *source, *path};
    }
  }

  const Build* build_;
  SizeLedger ledger_;
  Index next_binary_ = 0;
};

}  // namespace

SizeLedger ledger_of(const Build& build, const MeasureRequest& request,
                     const MeasureOptions& options) {
  LedgerWriter writer(build, options.size_detail);
  std::visit([&](const auto& chosen) { writer.add(chosen); }, request);
  return read_ledger(std::move(writer).take(), options.progress);
}

void add_size(Measured& measured, const Build& build, const MeasureRequest& request,
              const MeasureOptions& options) {
  const auto far = std::ranges::find_if(measured.failures,
                                        [](const Failure& each) { return each.log.out_of_reach; });
  const Failure* failure = far != measured.failures.end() ? &*far : nullptr;
  if (failure == nullptr && (!measured.complete || options.size_detail == SizeDetail::none)) return;
  MeasureOptions wanted = options;
  if (failure != nullptr) wanted.size_detail = SizeDetail::full;
  try {
    auto ledger = std::make_shared<const SizeLedger>(ledger_of(
        build, failure != nullptr ? FailedCommand{{}, failure->command, {}, {}} : request, wanted));
    if (failure != nullptr && ledger->units.empty()) return;
    measured.size = size_of(*ledger);
    measured.size->of_failed_link = failure != nullptr;
    measured.ledger = std::move(ledger);
  } catch (const Error& error) {
    trace("the size of the device code is unknown: {}", error.what());
    measured.size_problem = error.what();
  }
}

}  // namespace cuda_budget
