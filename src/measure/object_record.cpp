// record_of() of measure.hpp. The launcher runs it after every compile, so it reads one object
// only.
#include "compiler/toolkit.hpp"
#include "figures/logged_figures.hpp"
#include "measure/collector.hpp"
#include "measure/loader.hpp"
#include "measure/measure.hpp"
#include "project/records.hpp"
#include "stored/spelling.hpp"
#include "support/error.hpp"

namespace cuda_budget {
namespace {

Record with_figures(Record record, const Path& object, const Roots& roots) {
  ModuleCollector collector;
  for (const DeviceObject& opened : open_device_file(object)) {
    for (const DeviceCode& code : opened.code) {
      if (code.embedded_as || (opened.host_linked && code.relocatable)) continue;
      Unit unit = read_unit(
          code, {record.source ? record.source : code.source, {record.object}, {}, false});
      if (const auto unknown = unknown_code_in(code))
        record.note = "not measured in full: " + *unknown;
      apply_spills(unit.images, record.log);
      for (const Image* image : measured_images(unit)) collector.add(lone_source(unit, *image));
      if (unit.holds(Code::lto)) record.note = "LTO code is measured at the link";
    }
  }
  Measured measured = name_modules(std::move(collector),
                                   record.source ? to_text(record.source) : record.object, roots);
  if (measured.modules.empty() && !record.note) record.note = "no device code seen";
  record.toolkit = measured.toolkit;
  record.modules = std::move(measured.modules);
  return record;
}

}  // namespace

Record record_of(const Path& object, const std::optional<Invocation>& compile,
                 const ToolchainLog& log, const Roots& roots) {
  Record record;
  if (const auto source = compile ? source_of(*compile, object) : std::nullopt) {
    record.source = roots.stored(*source);
  }
  record.object = name_of_object(object, roots).file;
  record.hash = hash_of(MappedFile(object).bytes());
  record.seal = seal_of(object);
  if (compile) record.command = compile->expanded;
  record.log = log;
  try {
    record = with_figures(record, object, roots);
  } catch (const Error& error) {
    record.note = formatted("not measured: {}", error.what());
  }
  if (!record.toolkit && compile) record.toolkit = toolkit_version(*compile);
  return record;
}

}  // namespace cuda_budget
