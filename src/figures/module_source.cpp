#include "figures/module_source.hpp"

#include <algorithm>
#include <set>

namespace cuda_budget {

ModuleSource whole_program_source(const Unit& unit, const Image& image) {
  ModuleSource source;
  source.arch = image.arch;
  source.kind = ModuleKind::whole_program;
  source.result = &image;
  source.holder = &unit;
  if (const Image* ptx = source_ptx(unit, image.arch)) source.inputs = {{&unit, ptx}};
  return source;
}

ModuleSource link_source(const std::vector<const Unit*>& units, const Arch& arch, ModuleKind kind,
                         const Image* result) {
  ModuleSource source;
  source.arch = arch;
  source.kind = kind;
  source.result = result;
  std::vector<LinkInput> all;
  std::set<std::string_view> missing;
  for (const Unit* unit : units) {
    const Image* image = image_for_link(*unit, arch);
    if (image == nullptr && kind != ModuleKind::unlinked && !unit->origin.toolkit)
      source.passed_over.push_back(unit);
    if (image == nullptr || !image->relocatable) continue;
    all.push_back({unit, image});
    for (const Function& function : image->functions) {
      if (!function.defined && !unit->origin.toolkit) missing.insert(function.mangled);
    }
  }
  for (const LinkInput& input : all) {
    // nvlink takes every member of every archive, but the device runtime only when it is called.
    const bool is_runtime =
        input.unit->origin.toolkit && contains(input.unit->origin.object.file, "libcudadevrt");
    const auto is_wanted = [&](const Function& function) {
      return function.defined && missing.contains(function.mangled);
    };
    source.units.push_back(input.unit);
    if (!is_runtime || std::ranges::any_of(input.image->functions, is_wanted)) {
      source.inputs.push_back(input);
    }
  }
  return source;
}

ModuleSource lone_source(const Unit& unit, const Image& image) {
  return image.relocatable ? link_source({&unit}, image.arch, ModuleKind::unlinked, nullptr)
                           : whole_program_source(unit, image);
}

std::vector<const Image*> measured_images(const Unit& unit) {
  std::vector<const Image*> images;
  for (const Image& image : unit.images) {
    const bool covered =
        image.code != Code::machine && std::ranges::any_of(unit.images, [&](const Image& other) {
          if (other.code == Code::ptx) return image.code == Code::lto && other.arch == image.arch;
          return other.code == Code::machine &&
                 (other.arch.number == image.arch.number || source_ptx(unit, other.arch) == &image);
        });
    if (!covered) images.push_back(&image);
  }
  std::ranges::stable_sort(images, {}, &Image::arch);
  return images;
}

}  // namespace cuda_budget
