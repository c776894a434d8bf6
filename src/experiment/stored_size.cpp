#include "experiment/stored_size.hpp"

#include <algorithm>

#include "binary/device_file.hpp"
#include "compiler/kernel_commands.hpp"
#include "experiment/built_code.hpp"
#include "experiment/compile_jobs.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

/// Calls `visit` with the device code of an object. It returns false if the object cannot be read.
template <class Visit>
bool visit_code(const Compiled& object, Visit visit) {
  if (!object.status.ok()) return false;
  try {
    for (const DeviceObject& opened : open_device_file(object.file)) {
      for (const DeviceCode& code : opened.code) {
        if (!code.embedded_as) visit(code);
      }
    }
    return true;
  } catch (const Error& error) {
    trace("an experiment's object cannot be read: {}", error.what());
    return false;
  }
}

std::optional<Size> stored_by(const Compiled& object) {
  Size stored = 0;
  const bool read =
      visit_code(object, [&](const DeviceCode& code) { stored += code.bytes.size(); });
  return read ? std::optional(stored) : std::nullopt;
}

bool gives_built_code(const Compiled& object, const StoredUnit& unit) {
  bool same = false;
  visit_code(object,
             [&](const DeviceCode& code) { same |= has_same_code(code.bytes, unit.code.bytes); });
  if (!same) trace("{} gets no experiment: compiling it again did not give its code", unit.file);
  return same;
}

/// Runs the device link of `result` again. That needs every input that is not NVIDIA's.
std::optional<Size> relinked_size(const SizeLedger& ledger, const StoredUnit& result,
                                  const std::map<const StoredUnit*, Variant>& variants,
                                  const std::map<const StoredUnit*, Path>& objects,
                                  ProbeRunner& probes) {
  LinkFiles inputs;
  std::optional<Invocation> link;
  for (const StoredUnit& unit : ledger.units) {
    if (unit.binary != result.binary || !unit.code.relocatable || unit.prebuilt) continue;
    if (!unit.compile || variants.contains(&unit) != objects.contains(&unit)) return std::nullopt;
    if (variants.contains(&unit)) {
      link = with_flags(unit.compile->invocation, variants.at(&unit).flags);
      inputs.bring(".o", read_file(objects.at(&unit)));
    } else {
      inputs.paths.push_back(unit.compile->object);
    }
  }
  if (!link) return result.code.bytes.size();
  if (link->driver != Driver::nvcc) return std::nullopt;  // Clang does not pack a link's result.
  const ProbeResult linked =
      probes.run(link_probe(*link, {}, std::move(inputs), LinkProduct::object));
  return stored_by({status_of(linked, Ending::did_not_link), linked.folder / kernel_probe_output});
}

}  // namespace

std::map<const StoredUnit*, Size> stored_sizes(const SizeLedger& ledger,
                                               const std::map<const StoredUnit*, Variant>& variants,
                                               ProbeRunner& probes, const std::string& notice) {
  // A unit's two jobs lie side by side, so that some pairs finish even if the time runs out.
  const Variant unchanged;
  std::vector<const StoredUnit*> units;
  std::vector<CompileJob> jobs;
  for (const auto& [unit, variant] : variants) {
    const std::optional<Compile>& compile = unit->compile;
    if (!compile || unit->images.empty()) continue;
    units.push_back(unit);
    CompileJob job{&*compile, &unchanged, unit->images.front().entry.arch, JobProduct::object};
    jobs.push_back(job);
    job.variant = &variant;
    jobs.push_back(job);
  }
  if (!jobs.empty()) jobs.front().notice = notice;
  const std::vector<Compiled> compiled = compile_all(jobs, probes);
  std::map<const StoredUnit*, Size> sizes;
  std::map<const StoredUnit*, Path> objects;
  for (std::size_t i = 0; i < units.size(); ++i) {
    const auto stored = stored_by(compiled[2 * i + 1]);
    if (!stored || !gives_built_code(compiled[2 * i], *units[i])) continue;
    sizes[units[i]] = *stored;
    objects[units[i]] = compiled[2 * i + 1].file;
  }
  for (const StoredUnit& unit : ledger.units) {
    if (!unit.is_link_result) continue;
    if (const auto stored = relinked_size(ledger, unit, variants, objects, probes))
      sizes[&unit] = *stored;
  }
  return sizes;
}

}  // namespace cuda_budget
