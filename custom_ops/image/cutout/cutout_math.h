// Where the mask lies, and the painting of one element.
#pragma once

#include "custom_ops/image/cutout/cutout_geometry.h"
#include "custom_ops/runtime/algorithms/search.h"
#include "custom_ops/runtime/core/numeric_types.h"

namespace tfa {

using CutoutTypes = Types<uint8_t, uint16_t, Half, BFloat16, float, double>;

// An integer is the centre of the mask. A float in [0, 1) picks among the places where it fits.
template <typename Offset>
TFA_HOST_DEVICE Range Covered(Offset offset, int64_t size, int64_t side) {
  if constexpr (std::is_integral_v<Offset>) {
    const int64_t half = size / 2;
    return {offset > half ? offset - half : 0, offset < side - half ? offset + half : side};
  } else {
    if (size >= side) return {0, side};
    const int64_t last = side - size;
    const float place = offset * static_cast<float>(last + 1);
    const int64_t corner = place >= last ? last : place > 0 ? static_cast<int64_t>(place) : 0;
    return {corner, corner + size};
  }
}

// `to` may be `from`.
template <typename T, typename Offset>
struct CutoutStep {
  CutoutGeometry g;
  const Offset* offsets;
  const T *paint, *from;
  T* to;

  TFA_HOST_DEVICE Range Rows(int64_t image) const {
    return Covered(offsets[image * g.offset_stride], g.mask_height, g.images.height);
  }

  TFA_HOST_DEVICE Range Columns(int64_t image) const {
    return Covered(offsets[image * g.offset_stride + 1], g.mask_width, g.images.width);
  }

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const int64_t pixel = i / g.images.channels, row = pixel / g.images.width;
    const int64_t image = row / g.images.height;
    const auto holds = [](Range range, int64_t at) { return range.begin <= at && at < range.end; };
    const bool covered =
        holds(Rows(image), row % g.images.height) && holds(Columns(image), pixel % g.images.width);
    to[i] = covered ? paint[g.paint.Source(i)] : from[i];
  }
};

}  // namespace tfa
