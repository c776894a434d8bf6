#include "measure/folder/triton_cache.hpp"

#include <algorithm>
#include <set>

#include "support/error.hpp"

namespace cuda_budget {
namespace {

/// Returns the largest few shapes of the values that the kernel loads and stores.
Words tiles_in(std::string_view ir) {
  constexpr std::size_t most_tiles = 3;
  std::set<std::pair<Size, std::string>, std::greater<>> tiles;
  for (const std::string_view line : split(ir, '\n')) {
    if (!contains(line, "load ") && !contains(line, "store ")) continue;
    const std::string_view type = between(line, "tensor<", ">").value_or("");
    Words extents;
    Size elements = 1;
    for (const std::string_view part : split(type, 'x')) {
      if (const auto extent = parse_number(part))
        std::tie(extents.emplace_back(), elements) = std::pair(part, elements * *extent);
    }
    if (!extents.empty()) tiles.emplace(elements, join(extents, "x"));
  }
  Words shapes;
  for (const auto& [elements, shape] : tiles) shapes.push_back(shape);
  shapes.resize(std::min(shapes.size(), most_tiles));
  return shapes;
}

/// Returns the arguments' types, with what Triton has assumed of their values.
std::string arguments_in(std::string_view ir) {
  std::string types;
  for (const std::string_view argument :
       split(between(ir, "tt.func public", "\n").value_or(""), '%')) {
    const std::size_t colon = argument.find(": ");
    if (colon != std::string_view::npos)
      types += argument.substr(colon, argument.find(" loc(") - colon);
  }
  return types;
}

}  // namespace

std::string name_of_variant(const std::string& kernel, const TritonMetadata& metadata,
                            std::string_view ir) {
  Words parts = tiles_in(ir);
  const std::string arguments = arguments_in(ir);
  if (const auto element = between(arguments, "!tt.ptr<", ">")) parts.emplace_back(*element);
  parts.push_back(formatted("warps={}", metadata.warps));
  if (metadata.stages) parts.push_back(formatted("stages={}", *metadata.stages));
  if (metadata.cluster_blocks > 1) parts.push_back(formatted("ctas={}", metadata.cluster_blocks));
  parts.push_back(ir.empty() ? formatted("shared={}", metadata.shared)
                             : "#" + checksum(arguments).substr(0, 4));
  return formatted("{}<{}>", kernel, join(parts, ", "));
}

std::optional<std::string> add_triton_launch(const DeviceObject& object, ModuleCollector& modules) {
  const Path json = Path(object.path).replace_extension(".json");
  if (object.path.extension() != ".cubin" || !is_file(json)) return std::nullopt;
  std::optional<TritonMetadata> metadata;
  try {
    metadata = parse_triton_metadata(read_file(json), json);
  } catch (const Error& error) {
    modules.gaps.push_back({GapKind::unreadable, json.string(), error.what()});
  }
  if (!metadata) return std::nullopt;
  const Path ir = Path(object.path).replace_extension(".ttir");
  std::string name =
      name_of_variant(object.path.stem().string(), *metadata, is_file(ir) ? read_file(ir) : "");
  for (CollectedModule& each : modules.modules) {
    for (Kernel& kernel : each.module.kernels) {
      kernel.name = name;
      kernel.are_launches_read = true;
      Launch& launch = kernel.launches.emplace_back();
      // With specialised warps, the block has more of them than the option says.
      launch.block = {kernel.required_threads.value_or(metadata->warps * hardware::warp), 1, 1};
      launch.dynamic_shared = metadata->shared;
      launch.opt_ins = {std::nullopt, true, true, true};
    }
  }
  return name;
}

}  // namespace cuda_budget
