#include "model/unit.hpp"

#include <algorithm>
#include <tuple>

namespace cuda_budget {

bool Unit::holds(Code code) const {
  return std::ranges::find(images, code, &Image::code) != images.end();
}

const Image* image_for_link(const Unit& unit, const Arch& arch) {
  const auto rank = [&](const Image& image) {
    if (image.code == Code::machine) return std::tuple(2, image.arch.rank_in_link(arch), false);
    return std::tuple(image.code == Code::ptx ? 1 : 0, image.arch.number,
                      image.arch.suffix == arch.suffix);
  };
  const auto fits = [&](const Image& image) {
    if (image.code == Code::machine) return image.arch.rank_in_link(arch) > 0;
    return image.arch.number <= arch.number && (image.arch.suffix != 'a' || image.arch == arch) &&
           (image.arch.suffix != 'f' || image.arch.generation() == arch.generation());
  };
  const Image* best = nullptr;
  for (const Image& image : unit.images) {
    if (fits(image) && (best == nullptr || rank(image) > rank(*best))) best = &image;
  }
  return best;
}

const Image* source_ptx(const Unit& unit, const Arch& arch) {
  const auto has_machine_code = [&](const Arch& other) {
    return std::ranges::any_of(unit.images, [&](const Image& image) {
      return image.code == Code::machine && image.arch == other;
    });
  };
  const Image* older = nullptr;
  for (const Image& image : unit.images) {
    if (image.code != Code::ptx) continue;
    if (image.arch == arch) return &image;
    // As in `-arch=compute_80 -code=sm_86,compute_80`.
    if (image.arch.generation() == arch.generation() && image.arch.number <= arch.number &&
        !has_machine_code(image.arch)) {
      older = &image;
    }
  }
  return older;
}

}  // namespace cuda_budget
