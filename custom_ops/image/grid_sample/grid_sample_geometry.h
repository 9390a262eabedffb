// The shapes of a call, checked once for forward and gradient, CPU and GPU.
#pragma once

#include "custom_ops/image/resampler/resampler_geometry.h"

namespace tfa {

struct GridOptions {
  int taps;
  Border border;
  bool align_corners;
};

inline Sampling SamplingAtGrid(const Shape& images, const Shape& grid, GridOptions options) {
  const int axes = static_cast<int>(images.size()) - 2;
  Require(axes == 2 || axes == 3, "`images` must have rank 4 or 5, got shape ", images, ".");
  Require(
      grid.size() >= 2 && (grid.front() == images[0] || grid.front() == 1) && grid.back() == axes,
      "`grid` must have shape [", images[0], " or 1, ..., ", axes, "], got ", grid, ".");
  const int64_t points = ElementCount(Shape(grid.begin() + 1, grid.end() - 1));
  Sampling s = CheckedSampling(images, points, "images");
  s.shared = grid.front() == 1;
  s.depth = axes == 3 ? images[1] : 1;
  if (axes == 3 && grid.size() == 5) s.rows = grid[2], s.columns = grid[3];
  s.axes = axes;
  s.taps = options.taps;
  s.border = options.border;
  s.align_corners = options.align_corners;
  return s;
}

}  // namespace tfa
