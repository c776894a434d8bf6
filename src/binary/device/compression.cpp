// NVIDIA does not document its settings. The levels here are those whose output came nearest in
// size to that of CUDA 12.0 and 13.0, and the tests hold them against real builds.
#include "binary/device/compression.hpp"

#include <lz4hc.h>
#include <zstd.h>

#include <cstdlib>
#include <memory>
#include <new>

#include "support/error.hpp"
#include "support/limits.hpp"
#include "support/text.hpp"

namespace cuda_budget {

Size compressed_size(std::string_view image, Compressor compressor) {
  constexpr int lz4_level = 2;
  constexpr int default_level = 5;
  constexpr int smallest_level = 19;
  if (image.size() > limits::unpacked_bytes) {
    fail("device code of {} is too large to compress", counted(image.size(), "byte"));
  }
  const int size = static_cast<int>(image.size());
  const std::size_t room = compressor == Compressor::lz4
                               ? static_cast<std::size_t>(LZ4_compressBound(size))
                               : ZSTD_compressBound(image.size());
  // Not a vector, since most of these pages are never touched.
  const std::unique_ptr<char, decltype(&std::free)> out(static_cast<char*>(std::malloc(room)),
                                                        &std::free);
  if (!out) throw std::bad_alloc();
  if (compressor == Compressor::lz4) {
    return static_cast<Size>(LZ4_compress_HC(image.data(), out.get(),
                                             static_cast<int>(image.size()), static_cast<int>(room),
                                             lz4_level));
  }
  const std::size_t written =
      ZSTD_compress(out.get(), room, image.data(), image.size(),
                    compressor == Compressor::zstd ? default_level : smallest_level);
  if (ZSTD_isError(written) != 0) fail("cannot compress: {}", ZSTD_getErrorName(written));
  return written;
}

}  // namespace cuda_budget
