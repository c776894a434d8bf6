#include "model/unit.hpp"

#include <algorithm>
#include <tuple>

namespace cuda_budget {

bool Unit::holds(Code code) const {
  return std::ranges::find(images, code, &Image::code) != images.end();
}

const Image* image_for_link(const Unit& unit, const Arch& arch) {
  const auto rank = [&](const Image& image) {
    return std::tuple(image.code == Code::machine, image.code == Code::ptx, image.arch.number,
                      image.arch.suffix == arch.suffix);
  };
  const Image* best = nullptr;
  for (const Image& image : unit.images) {
    const bool same_generation = image.arch.generation() == arch.generation();
    const bool fits = image.arch.number <= arch.number &&
                      (image.code != Code::machine || same_generation) &&
                      (image.arch.suffix != 'a' || image.arch == arch ||
                       (image.code == Code::machine && image.arch.number == arch.number)) &&
                      (image.arch.suffix != 'f' || same_generation);
    if (fits && (best == nullptr || rank(image) > rank(*best))) best = &image;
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
