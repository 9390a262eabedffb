// Where a box samples its image, and the arithmetic of one sample. W is float or double.
#pragma once

#include "custom_ops/image/crop_and_resize/crop_and_resize_geometry.h"
#include "custom_ops/runtime/core/numeric_types.h"

namespace tfa {

// A product that is never fused with a following sum. Its last bit decides which pixel is nearest,
// and that must be as in TensorFlow on every device.
template <typename W>
TFA_HOST_DEVICE W RoundedProduct(W a, W b) {
#ifdef __CUDA_ARCH__
  return sizeof(W) == 4 ? __fmul_rn(a, b) : __dmul_rn(a, b);
#else
  const volatile W product = a * b;
  return product;
#endif
}

// A sample lies `fraction` of the way from pixel `low` to pixel `high`, which may be the same.
template <typename W>
struct Tap {
  int64_t low = -1, high = -1;
  W fraction = 0;

  TFA_HOST_DEVICE bool inside() const { return low >= 0; }
  TFA_HOST_DEVICE bool Touches(int64_t pixel) const { return pixel == low || pixel == high; }

  // Calls `visit(pixel, weight)`.
  template <typename Visit>
  TFA_HOST_DEVICE void ForEachPixel(const Visit& visit) const {
    if (!inside()) return;
    visit(low, 1 - fraction);
    if (high != low) visit(high, fraction);
  }
};

// The samples of one box along its height or its width.
template <typename W>
class Axis {
 public:
  TFA_HOST_DEVICE Axis(W from, W to, int64_t pixels, int64_t samples, bool nearest)
      : last_(pixels - 1),
        samples_(samples),
        nearest_(nearest),
        start_(RoundedProduct<W>(samples > 1 ? from : (from + to) / 2, last_)),
        end_(samples > 1 ? RoundedProduct<W>(to, last_) : start_),
        step_(samples > 1 ? (to - from) * W(last_) / W(samples - 1) : 0) {}

  TFA_HOST_DEVICE Tap<W> operator[](int64_t i) const {
    const W position = Position(i);
    if (!(position >= 0 && position <= W(last_))) return {};
    // Beyond 2^24 pixels a float may round up past the last one.
    const int64_t low = std::min(static_cast<int64_t>(position), last_);
    const W fraction = position - W(low);
    const int64_t high = std::min(low + (nearest_ ? fraction >= W(0.5) : fraction > 0), last_);
    return nearest_ ? Tap<W>{high, high, 0} : Tap<W>{low, high, fraction};
  }

  TFA_HOST_DEVICE W lowest() const { return Position(step_ < 0 ? samples_ - 1 : 0); }
  TFA_HOST_DEVICE W highest() const { return Position(step_ < 0 ? 0 : samples_ - 1); }

  // The samples that touch any of `pixels`, and perhaps a few more.
  TFA_HOST_DEVICE Range Touching(Range pixels) const {
    const W below = pixels.begin - 1, above = pixels.end;
    const W first = Position(0), last = Position(samples_ - 1);
    // A box so large that its step overflows starts at NaN, and has no sample inside.
    if (!((first >= below || last >= below) && (first <= above || last <= above)) || first != first)
      return {0, 0};
    const W sign = step_ < 0 ? -1 : 1;
    const W enter = step_ < 0 ? -above : below, leave = step_ < 0 ? -below : above;
    const int64_t begin =
        Bisect(0, samples_, [&](int64_t i) { return sign * Position(i) >= enter; });
    return {begin, Bisect(begin, samples_, [&](int64_t i) { return sign * Position(i) > leave; })};
  }

  // Exactly the samples that touch `pixel`.
  TFA_HOST_DEVICE Range Touching(int64_t pixel) const {
    Range samples = Touching({pixel, pixel + 1});
    while (samples.begin < samples.end && !(*this)[samples.begin].Touches(pixel)) ++samples.begin;
    while (samples.begin < samples.end && !(*this)[samples.end - 1].Touches(pixel)) --samples.end;
    return samples;
  }

  // The weight of `pixel` in a sample that touches it.
  TFA_HOST_DEVICE W WeightOf(int32_t sample, W pixel) const {
    const W position = Position(sample);
    return nearest_ ? 1 : position >= pixel ? 1 - (position - pixel) : position - (pixel - 1);
  }

 private:
  // Rounding must not carry a sample past the end of its box, and so perhaps out of the image.
  TFA_HOST_DEVICE W Position(int32_t i) const {
    const W position = start_ + RoundedProduct<W>(i, step_);
    return (step_ < 0 ? position < end_ : position > end_) ? end_ : position;
  }

  int64_t last_, samples_;
  bool nearest_;
  W start_, end_, step_;
};

template <typename W>
TFA_HOST_DEVICE Axis<W> RowsOf(const CropGeometry& g, Boxes<W> boxes, int64_t box) {
  const W* corners = boxes.corners + 4 * box;
  return {corners[0], corners[2], g.height, g.crop_height, g.nearest};
}

template <typename W>
TFA_HOST_DEVICE Axis<W> ColumnsOf(const CropGeometry& g, Boxes<W> boxes, int64_t box) {
  const W* corners = boxes.corners + 4 * box;
  return {corners[1], corners[3], g.width, g.crop_width, g.nearest};
}

// roi_align shares the image's gradient, with a geometry and an axis of its own.
template <typename Geometry, typename W>
using AxisOf = decltype(RowsOf(std::declval<Geometry>(), Boxes<W>{}, 0));

// How far sample i is from the box's first corner to its second.
template <typename W>
TFA_HOST_DEVICE W Progress(int64_t i, int64_t samples) {
  return samples > 1 ? W(i) / W(samples - 1) : W(0.5);
}

template <typename V, typename W>
TFA_HOST_DEVICE V Lerp(V from, V to, W fraction) {
  return from + (to - from) * fraction;
}

// The four pixels around a sample. V is W or a vector of channels.
template <typename V, typename W>
struct Cell {
  V top_left, top_right, bottom_left, bottom_right;
  W down, right;

  TFA_HOST_DEVICE V Value() const {
    return Lerp(Lerp(top_left, top_right, right), Lerp(bottom_left, bottom_right, right), down);
  }
  TFA_HOST_DEVICE V SlopeDown() const {
    return Lerp(bottom_left - top_left, bottom_right - top_right, right);
  }
  TFA_HOST_DEVICE V SlopeRight() const {
    return Lerp(top_right - top_left, bottom_right - bottom_left, down);
  }
};

// What some samples in one row of a crop add to the gradient of its box, per pixel of movement.
template <typename V>
struct Pull {
  V y = {}, x1 = {}, x2 = {};

  template <typename W>
  TFA_HOST_DEVICE void Add(V gradient, const Cell<V, W>& cell, W progress) {
    const V x = gradient * cell.SlopeRight();
    y += gradient * cell.SlopeDown();
    x1 += x * (1 - progress);
    x2 += x * progress;
  }
};

// Sums the pulls of one box, of which each row of its crop has `per_row`.
template <typename W>
struct SumPullsStep {
  CropGeometry g;
  const Pull<W>* pulls;
  int64_t per_row;
  W* boxes_gradient;

  TFA_HOST_DEVICE void operator()(int64_t box) const {
    W y1 = 0, x1 = 0, y2 = 0, x2 = 0;
    for (int64_t row = 0; row < g.crop_height; ++row) {
      const W progress = Progress<W>(row, g.crop_height);
      for (int64_t i = 0; i < per_row; ++i) {
        const Pull<W> pull = pulls[(box * g.crop_height + row) * per_row + i];
        y1 += pull.y * (1 - progress);
        y2 += pull.y * progress;
        x1 += pull.x1;
        x2 += pull.x2;
      }
    }
    W* corners = boxes_gradient + 4 * box;
    corners[0] = y1 * W(g.height - 1);
    corners[1] = x1 * W(g.width - 1);
    corners[2] = y2 * W(g.height - 1);
    corners[3] = x2 * W(g.width - 1);
  }
};

}  // namespace tfa
