// RoIAlign (He et al., Mask R-CNN, 2017): each bin is the mean of a regular grid of bilinear
// samples. So a pixel's weight in a bin is the product of one weight for its row and one for its
// column.
#pragma once

#include "custom_ops/image/crop_and_resize/crop_and_resize_math.h"
#include "custom_ops/image/roi_align/roi_align_geometry.h"
#include "custom_ops/runtime/core/vector_math.h"

namespace tfa {

// Evenly spaced samples along one axis. Rounding never makes a position fall below the one before.
template <typename W>
struct Samples {
  W start, step;
  int64_t last_pixel;

  TFA_HOST_DEVICE W Position(int64_t i) const {
    return start + RoundedProduct<W>(W(i) + W(0.5), step);
  }

  // A sample up to one pixel outside the image takes the value at its edge.
  TFA_HOST_DEVICE W Clamped(int64_t i) const { return Clamp<W>(Position(i), 0, last_pixel); }

  TFA_HOST_DEVICE Tap<W> operator[](int64_t i) const {
    const W position = Clamped(i);
    const int64_t low = std::min(static_cast<int64_t>(position), last_pixel);
    const W fraction = position - W(low);
    return {low, std::min(low + (fraction > 0), last_pixel), fraction};
  }

  // Those of `some` that are less than one pixel from `pixel`.
  TFA_HOST_DEVICE Range Touching(Range some, W pixel) const {
    const int64_t begin =
        Bisect(some.begin, some.end, [&](int64_t i) { return Clamped(i) > pixel - 1; });
    return {begin, Bisect(begin, some.end, [&](int64_t i) { return Clamped(i) >= pixel + 1; })};
  }
};

// One side of a bin. Its samples touch no pixel before `low` or after `high`.
template <typename W>
struct Bin {
  Samples<W> samples;
  Range own;
  W share;  // Of each sample in the mean.
  int64_t low = -1, high = -1;

  TFA_HOST_DEVICE bool inside() const { return low >= 0; }

  // Calls `visit(pixel, weight)` once for each pixel that a sample touches, in rising order.
  template <typename Visit>
  TFA_HOST_DEVICE void ForEachPixel(const Visit& visit) const {
    int64_t pixel = low;
    W weight = 0, next_weight = 0;
    for (int64_t i = own.begin; i < own.end || weight > 0 || next_weight > 0;) {
      const Tap<W> tap = i < own.end ? samples[i] : Tap<W>{high + 1};
      if (tap.low == pixel) {
        weight += 1 - tap.fraction;
        next_weight += tap.high > pixel ? tap.fraction : 0;
        ++i;
        continue;
      }
      if (weight > 0) visit(pixel, weight * share);
      pixel = next_weight > 0 ? pixel + 1 : tap.low;
      weight = next_weight;
      next_weight = 0;
    }
  }
};

// The bins of one box along its height or its width, with the methods of Axis. Only the samples
// inside the image are ever visited, so a huge box costs no more than one that covers the image.
template <typename W>
class Bins {
 public:
  TFA_HOST_DEVICE Bins(W from, W to, int64_t pixels, int64_t bins, RoiOptions options)
      : bins_(bins) {
    const W offset = options.aligned ? 0.5 : 0;
    const W start = RoundedProduct<W>(from, options.scale) - offset;
    W length = RoundedProduct<W>(to, options.scale) - offset - start;
    if (!options.aligned) length = Max(length, 1);
    if (!std::isfinite(length) || (options.ratio < 1 && length <= 0)) return;
    ratio_ = options.ratio > 0
                 ? options.ratio
                 : static_cast<int64_t>(Clamp<W>(std::ceil(length / W(bins)), 1, kMostSamples));
    flipped_ = length < 0;
    const int64_t count = bins * ratio_;
    samples_ = {flipped_ ? start + length : start, Abs(length) / W(count), pixels - 1};
    inside_ = {0, count};
    const auto has_entered = [&](int64_t i) { return samples_.Position(i) >= -1; };
    const auto has_left = [&](int64_t i) { return samples_.Position(i) > W(pixels); };
    if (!has_entered(0)) inside_.begin = Bisect(0, count, has_entered);
    if (has_left(count - 1)) inside_.end = Bisect(inside_.begin, count, has_left);
  }

  TFA_HOST_DEVICE Bin<W> operator[](int64_t bin) const {
    const Range own = SamplesOf(bin);
    if (own.begin >= own.end) return {samples_, {0, 0}, 0};
    return {samples_, own, 1 / W(ratio_), samples_[own.begin].low, samples_[own.end - 1].high};
  }

  TFA_HOST_DEVICE W lowest() const { return samples_.Clamped(inside_.begin); }
  TFA_HOST_DEVICE W highest() const { return samples_.Clamped(inside_.end - 1); }

  // Exactly the bins that touch `pixel`.
  TFA_HOST_DEVICE Range Touching(int64_t pixel) const {
    const Range some = samples_.Touching(inside_, pixel);
    if (some.begin >= some.end) return {0, 0};
    const int64_t begin = some.begin / ratio_, end = (some.end - 1) / ratio_ + 1;
    return flipped_ ? Range{bins_ - end, bins_ - begin} : Range{begin, end};
  }

  TFA_HOST_DEVICE W WeightOf(int64_t bin, W pixel) const {
    Range some = SamplesOf(bin);
    if (ratio_ > 4) some = samples_.Touching(some, pixel);
    W sum = 0;
    for (int64_t i = some.begin; i < some.end; ++i)
      sum += Max(1 - Abs(samples_.Clamped(i) - pixel), 0);
    return sum / W(ratio_);
  }

 private:
  TFA_HOST_DEVICE Range SamplesOf(int64_t bin) const {
    const int64_t first = (flipped_ ? bins_ - 1 - bin : bin) * ratio_;
    return {std::max(first, inside_.begin), std::min(first + ratio_, inside_.end)};
  }

  int64_t bins_, ratio_ = 1;
  bool flipped_ = false;
  Samples<W> samples_{};
  Range inside_{};
};

template <typename W>
TFA_HOST_DEVICE Bins<W> RowsOf(const RoiGeometry& g, Boxes<W> boxes, int64_t box) {
  const W* corners = boxes.corners + 4 * box;
  return {corners[0], corners[2], g.height, g.crop_height, g.options};
}

template <typename W>
TFA_HOST_DEVICE Bins<W> ColumnsOf(const RoiGeometry& g, Boxes<W> boxes, int64_t box) {
  const W* corners = boxes.corners + 4 * box;
  return {corners[1], corners[3], g.width, g.crop_width, g.options};
}

}  // namespace tfa
