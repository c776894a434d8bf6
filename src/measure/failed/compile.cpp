#include "measure/failed/compile.hpp"

#include <algorithm>

#include "binary/device/ptx.hpp"
#include "compiler/side_commands.hpp"
#include "compiler/toolchain.hpp"
#include "compiler/toolkit.hpp"
#include "measure/failed/rejected_ptx.hpp"
#include "names/names.hpp"
#include "stored/spelling.hpp"

namespace cuda_budget {
namespace {

/// The front end stops before there is any PTX, so its messages are all there is to know.
Image image_of_overflowed_kernels(ProbeRunner& probes, const Invocation& compile,
                                  const Path& source, const ToolchainLog& log) {
  constexpr std::size_t most_probed = 3;
  Image image;
  image.code = Code::ptx;
  image.toolkit = toolkit_version(compile);
  for (const ToolchainMessage& message : log.messages) {
    if (message.resource != Resource::params || !message.kernel || shows_error(image, message)) {
      continue;
    }
    Function& kernel = image.functions.emplace_back();
    kernel.kernel = true;
    kernel.mangled = *message.kernel;
    kernel.params = message.used.value_or(0);
    if (message.at)
      kernel.declared_at =
          Location{resolve(message.at->file, compile.command.folder), message.at->line};
    if (image.functions.size() > most_probed) continue;
    for (const Size size : probe_sizes(probes, compile, source,
                                       parameter_types(readable(kernel.mangled).signature))) {
      kernel.arguments.push_back({0, size});
    }
  }
  return image;
}

std::optional<Image> rejected_ptx(ProbeRunner& probes, const Invocation& compile,
                                  const Path& source, const ToolchainMessage& error) {
  const std::vector<Arch> named = archs_that_may_have_failed(compile, error);
  std::vector<std::optional<Arch>> archs(named.begin(), named.end());
  if (archs.empty()) archs.emplace_back();
  for (const auto& arch : archs) {
    const auto text = probe_ptx(probes, compile, source, arch);
    if (!text) continue;
    Image ptx = read_ptx(*text, compile.relocatable);
    ptx.arch = arch.value_or(ptx.arch);
    if (shows_error(ptx, error)) return ptx;
  }
  return std::nullopt;
}

ModuleCollector measure_rejected(const Context& context, const Invocation& compile,
                                 const Path& source, const ToolchainLog& log, Image image,
                                 bool in_front_end) {
  if (in_front_end) {
    // The oldest architecture has the lowest limit. With none named, take nvcc's default.
    std::vector<Arch> archs = compile.ptx_only;
    for (const CodeTarget& target : compile.targets) archs.push_back(target.real);
    image.arch = archs.empty() ? Arch{toolkit_before(image.toolkit, {13, 0}) ? 52U : 75U}
                               : std::ranges::min(archs);
  }
  add_logged_figures(image, compile, log);

  const Path object = compile.object_for(source);
  const Build& build = context.build;
  Unit unit;
  unit.origin = {build.roots().stored(source), name_of_object(object, build.roots()),
                 build.library_of(object), false};
  unit.images = {image};
  unit.compiler = toolchain_of(compile).compiler;
  ModuleSource module = whole_program_source(unit, unit.images.front());
  if (compile.relocatable) module.kind = ModuleKind::unlinked;
  module.messages = messages_on(log.messages, image.arch);
  ModuleCollector collector;
  CollectedModule& measured =
      collector.add(module, ModulePart{}.within(to_text(unit.origin.source)));
  measured.failed_on = failed_resources(log);
  if (in_front_end) {
    measured.module.constant = measured.module.global = {};
    for (Kernel& kernel : measured.module.kernels) kernel.shared.reset();
  }
  collector.provenance.compiles[unit.origin.unit()] = {compile, source, {}};
  return collector;
}

}  // namespace

std::optional<ModuleCollector> measure_failed_compile(const Context& context,
                                                      const Invocation& compile, const Path& source,
                                                      const ToolchainLog& log) {
  const ToolchainMessage* error = first_error(log);
  if (error == nullptr) return std::nullopt;
  const bool in_front_end = error->at.has_value();
  auto image = in_front_end ? image_of_overflowed_kernels(context.probes, compile, source, log)
                            : rejected_ptx(context.probes, compile, source, *error);
  if (!image) return std::nullopt;
  return measure_rejected(context, compile, source, log, std::move(*image), in_front_end);
}

std::optional<ModuleCollector> measure_wrapped_compile(const Context& context,
                                                       const Invocation& compile,
                                                       const std::string& notice) {
  const WrappedRerun result = compile_through_wrapper(context.probes, compile, notice);
  const ToolchainMessage* error = first_error(result.log);
  if (result.exit.ok() || error == nullptr) return std::nullopt;
  const Path& source = compile.sources.front();
  if (error->at) return measure_failed_compile(context, compile, source, result.log);
  for (const std::string& text : result.ptx) {
    Image ptx = read_ptx(text, false);
    if (shows_error(ptx, *error))
      return measure_rejected(context, compile, source, result.log, std::move(ptx), false);
  }
  return std::nullopt;
}

}  // namespace cuda_budget
