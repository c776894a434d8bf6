#include "probe/debug_trial.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "binary/device_file.hpp"
#include "compiler/toolchain.hpp"
#include "size/savings.hpp"
#include "support/error.hpp"
#include "support/lists.hpp"
#include "support/trace.hpp"

namespace cuda_budget {
namespace {

constexpr const char* trial_object = "without-debug.o";

Probe probe_without_debug(const Invocation& compile, const Words& action) {
  Words options = compile.arch_flags;
  append(options, action);
  Invocation plain = compile;
  plain.flags = toolchain_of(compile).without_debug_info(compile.flags);
  const Command command = plain.with_options(options);
  return {"the size without -G", [command](const Path& folder) {
            Command whole = command;
            append(whole.words, {"-o", folder / trial_object});
            return whole;
          }};
}

std::optional<Size> stored_by(const ProbeResult& result) {
  if (!result.run.exit.ok()) return std::nullopt;
  try {
    Size stored = 0;
    for (const DeviceObject& object : open_device_file(result.folder / trial_object)) {
      for (const DeviceCode& code : object.code) stored += code.embedded_as ? 0 : code.bytes.size();
    }
    return stored;
  } catch (const Error& error) {
    trace("the size without -G is unknown: {}", error.what());
    return std::nullopt;
  }
}

/// The objects that were compiled again, and what each now stores.
using Recompiled = std::map<const StoredUnit*, std::pair<Path, Size>>;

/// Runs the device link of `result` again. That needs every input that is not NVIDIA's.
std::optional<Size> relinked_size(const SizeLedger& ledger, const StoredUnit& result,
                                  const Recompiled& recompiled, ProbeRunner& probes) {
  Words action{"-dlink"};
  const Invocation* like = nullptr;
  for (const StoredUnit& unit : ledger.units) {
    if (unit.binary != result.binary || !unit.code.relocatable || unit.prebuilt) continue;
    const auto fresh = recompiled.find(&unit);
    if (!unit.compile || (fresh == recompiled.end() && is_built_for_debugging(unit))) {
      return std::nullopt;
    }
    action.push_back(fresh != recompiled.end() ? fresh->second.first : unit.compile->object);
    like = &unit.compile->invocation;
  }
  if (like == nullptr) return result.code.bytes.size();
  if (like->driver != Driver::nvcc) return std::nullopt;  // Clang does not pack a link's result.
  Invocation link = *like;
  // `-x cu` would have nvcc read the objects as source.
  if (const auto language = std::ranges::find(link.flags, "-x"); link.flags.end() - language > 1) {
    link.flags.erase(language, language + 2);
  }
  return stored_by(probes.run(probe_without_debug(link, action)));
}

Recompiled recompile(const SizeLedger& ledger, ProbeRunner& probes) {
  std::vector<const StoredUnit*> units;
  std::vector<Probe> compiles;
  for (const StoredUnit& unit : ledger.units) {
    if (!is_built_for_debugging(unit) || !unit.compile || !unit.compile->invocation.is_cuda())
      continue;
    units.push_back(&unit);
    const Toolchain& toolchain = toolchain_of(unit.compile->invocation);
    Words action = toolchain.object_options(unit.code.relocatable);
    action.push_back(unit.compile->source);
    compiles.push_back(probe_without_debug(unit.compile->invocation, action));
  }
  if (compiles.empty()) return {};
  compiles.front().notice = fmt::format(
      "compiling {} {} in a temporary folder, to see what that saves",
      counted(compiles.size(), "file"), terms_of(units.front()->code.compiler).without_debug_info);
  const std::vector<ProbeResult> results = probes.run_all(compiles);
  Recompiled recompiled;
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (const auto stored = stored_by(results[i])) {
      recompiled[units[i]] = {results[i].folder / trial_object, *stored};
    }
  }
  return recompiled;
}

}  // namespace

std::optional<SizeTrial> try_without_debug(const SizeLedger& ledger, ProbeRunner& probes) {
  const Recompiled recompiled = recompile(ledger, probes);
  if (recompiled.empty()) return std::nullopt;
  Size all = 0;
  Size before = 0;
  Size after = 0;
  for (const StoredUnit& unit : ledger.units) {
    if (!is_built_for_debugging(unit)) continue;
    all += unit.code.bytes.size();
    std::optional<Size> stored;
    if (unit.is_link_result) {
      stored = relinked_size(ledger, unit, recompiled, probes);
      if (!stored) return std::nullopt;
    } else if (const auto found = recompiled.find(&unit); found != recompiled.end()) {
      stored = found->second.second;
    }
    before += stored ? unit.code.bytes.size() : 0;
    after += stored.value_or(0);
  }
  const double share =
      static_cast<double>(before - std::min(before, after)) / static_cast<double>(before);
  return SizeTrial{static_cast<Size>(share * static_cast<double>(all)),
                   before == all ? SavingBasis::compiled : SavingBasis::sampled};
}

}  // namespace cuda_budget
