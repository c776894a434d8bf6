#include "size/recompression.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "binary/device/compression.hpp"
#include "support/parallel.hpp"

namespace cuda_budget {
namespace {

/// One part of a trial. `weight` is what its saving is taken to be in proportion to.
struct TrialPart {
  Size cost = 0;
  Size weight = 0;
  std::function<double()> saving;
};

/// Tries parts at even steps through the list, and scales what they save to the whole.
std::optional<SizeTrial> try_sample(const std::vector<TrialPart>& parts, Size allowance) {
  double whole_cost = 0;
  double whole_weight = 0;
  for (const TrialPart& part : parts) {
    whole_cost += static_cast<double>(part.cost);
    whole_weight += static_cast<double>(part.weight);
  }
  const double fraction = static_cast<double>(allowance) / std::max(whole_cost, 1.0);
  std::vector<const TrialPart*> sample;
  double sample_weight = 0;
  double turn = 0.5;
  for (const TrialPart& part : parts) {
    turn += fraction;
    if (turn < 1 || part.cost > allowance) continue;
    turn -= 1;
    allowance -= part.cost;
    sample.push_back(&part);
    sample_weight += static_cast<double>(part.weight);
  }
  if (sample.empty()) return std::nullopt;
  std::vector<double> savings(sample.size());
  for_each_index(sample.size(), [&](std::size_t i) { savings[i] = sample[i]->saving(); });
  const double saved = std::accumulate(savings.begin(), savings.end(), 0.0) * whole_weight /
                       std::max(sample_weight, 1.0);
  return SizeTrial{static_cast<Size>(std::llround(std::max(saved, 0.0))),
                   sample.size() == parts.size() ? SavingBasis::compressed : SavingBasis::sampled};
}

Compressor usual_compressor(const StoredImage& image) {
  const bool is_lz4 =
      image.entry.is_compressed() ? image.entry.is_lz4() : toolkit_before(image.toolkit, {13, 0});
  return is_lz4 ? Compressor::lz4 : Compressor::zstd;
}

double shrinkage(Size before, Size after) {
  return static_cast<double>(before) - static_cast<double>(std::min(before, after));
}

Size unpacked_sum(const StoredImages& images) {
  Size sum = 0;
  for (const StoredImage* image : images) sum += image->unpacked_size();
  return sum;
}

/// The image may have been compressed at another level than ours, so only the ratio is taken.
double saving_of(const Removal& removal) {
  const StoredImage& image = *removal.image;
  Unpacker unpacker;
  const std::string_view whole = unpacker.unpack(image.entry);
  std::string rest;
  Size at = 0;
  for (const Span& span : map_image(image.entry, whole).spans) {
    if (!removal.takes(span)) rest += whole.substr(std::min<Size>(at, whole.size()), span.size);
    at += span.size;
  }
  const Size before = compressed_size(whole, usual_compressor(image));
  return shrinkage(before, compressed_size(rest, usual_compressor(image))) *
         static_cast<double>(image.entry.payload.size()) / static_cast<double>(before);
}

}  // namespace

SizeTrial try_compressing(const StoredImages& images, Size allowance) {
  // A sample is of pieces, since one image may be larger than the whole allowance.
  constexpr Size sampled_piece = Size{256} << 10U;
  const Size step = unpacked_sum(images) <= allowance ? allowance : sampled_piece;
  std::vector<TrialPart> parts;
  for (const StoredImage* image : images) {
    for (std::string_view rest = image->entry.payload; !rest.empty();) {
      const std::string_view piece = rest.substr(0, step);
      rest.remove_prefix(piece.size());
      parts.push_back({piece.size(), piece.size(), [=] {
                         return shrinkage(piece.size(),
                                          compressed_size(piece, usual_compressor(*image)));
                       }});
    }
  }
  return try_sample(parts, allowance).value_or(SizeTrial{0, SavingBasis::not_tried});
}

SizeTrial try_compressing_harder(const StoredImages& images, Size allowance) {
  // The gain is a small difference of two large figures, so a thin sample says little of it.
  constexpr Size thinnest_sample = 4;
  if (unpacked_sum(images) / thinnest_sample > allowance) return {0, SavingBasis::not_tried};
  std::vector<TrialPart> parts;
  for (const StoredImage* image : images) {
    const Size stored = image->entry.payload.size();
    parts.push_back({image->unpacked_size(), stored, [=] {
                       Unpacker unpacker;
                       return shrinkage(stored, compressed_size(unpacker.unpack(image->entry),
                                                                Compressor::smallest));
                     }});
  }
  return try_sample(parts, allowance).value_or(SizeTrial{0, SavingBasis::not_tried});
}

SizeTrial try_removing(const std::vector<Removal>& removals, Size allowance) {
  Size counted_bytes = 0;
  Size estimate = 0;
  std::vector<TrialPart> parts;
  for (const Removal& removal : removals) {
    if (!removal.image->entry.is_compressed()) {
      counted_bytes += removal.share;
      continue;
    }
    estimate += removal.share;
    parts.push_back(
        {2 * removal.image->unpacked_size(), removal.share, [&] { return saving_of(removal); }});
  }
  if (parts.empty()) return {counted_bytes, SavingBasis::counted};
  SizeTrial trial =
      try_sample(parts, allowance).value_or(SizeTrial{estimate, SavingBasis::estimated});
  trial.saves += counted_bytes;
  return trial;
}

}  // namespace cuda_budget
