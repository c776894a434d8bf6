// Compresses an image as nvcc would, to learn how large it would be.
#pragma once

#include <cstdint>
#include <string_view>

#include "model/arch.hpp"

namespace cuda_budget {

enum class Compressor : std::uint8_t {
  lz4,       ///< The default up to CUDA 12.9.
  zstd,      ///< The default from CUDA 13.
  smallest,  ///< That of `--compress-mode=size`, which is some fifty times slower.
};

Size compressed_size(std::string_view image, Compressor compressor);

}  // namespace cuda_budget
