// The resampler's sampling, widened to volumes and to four taps along an axis.
#pragma once

#include <type_traits>

#include "custom_ops/image/resampler/resampler_geometry.h"

namespace tfa {

// Axis 0 is x. Unless the layout is projective, coordinates run from -1 to 1 across the image.
struct GridSampling : Sampling {
  int64_t depth = 1;
  int axes = 2;
  int taps = 4;  // Along each axis: nearest, linear or cubic.
  bool align_corners = false;

  // As it stands, this is the bicubic form of a transform.
  explicit GridSampling(const Sampling& plane) : Sampling(plane) {}

  TFA_HOST_DEVICE int64_t Side(int axis) const {
    return axis == 0 ? width : axis == 1 ? height : depth;
  }
  // In elements.
  TFA_HOST_DEVICE int64_t Stride(int axis) const {
    return axis == 0 ? channels : axis == 1 ? width * channels : image_size();
  }
  TFA_HOST_DEVICE int64_t volume_size() const { return depth * image_size(); }
};

struct GridOptions {
  int taps;
  Border border;
  bool align_corners;
};

inline GridSampling SamplingAtGrid(const Shape& images, const Shape& grid, GridOptions options) {
  const int axes = static_cast<int>(images.size()) - 2;
  Require(axes == 2 || axes == 3, "`images` must have rank 4 or 5, got shape ", images, ".");
  Require(axes == 2 || options.taps < 4, "`mode` cannot be bicubic for `images` of rank 5.");
  Require(grid.size() >= 2 && grid.front() == images[0] && grid.back() == axes,
          "`grid` must have shape [", images[0], ", ..., ", axes, "], got ", grid, ".");
  const int64_t points = ElementCount(Shape(grid.begin() + 1, grid.end() - 1));
  GridSampling s(CheckedSampling(images, points, "images"));
  s.depth = axes == 3 ? images[1] : 1;
  s.axes = axes;
  s.taps = options.taps;
  s.border = options.border;
  s.align_corners = options.align_corners;
  return s;
}

// Calls `visit(axes, taps)` with both as constants. Integer pixels have a bicubic kernel only.
template <typename T, typename Visit>
void WithStencil(const GridSampling& s, const Visit& visit) {
  constexpr std::integral_constant<int, 1> k1;
  constexpr std::integral_constant<int, 2> k2;
  constexpr std::integral_constant<int, 3> k3;
  if constexpr (!std::is_integral_v<T>) {
    if (s.taps == 1) return s.axes == 2 ? visit(k2, k1) : visit(k3, k1);
    if (s.taps == 2) return s.axes == 2 ? visit(k2, k2) : visit(k3, k2);
  }
  visit(k2, std::integral_constant<int, 4>{});
}

}  // namespace tfa
