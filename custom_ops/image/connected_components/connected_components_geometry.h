// The checked sizes of a batch of images or volumes, and which pixels are neighbours.
#pragma once

#include <algorithm>

#include "custom_ops/runtime/core/shape.h"

namespace tfa {

// An image has a depth of one. A step to a neighbour crosses at most `connectivity` axes.
struct Grid {
  int64_t size, depth, height, width, connectivity;

  int64_t example_size() const { return depth * height * width; }
};

// With `channel_axis`, the last of three axes is a channel if its size is one. In a higher rank
// that makes no difference.
inline Grid CheckGrid(const Shape& shape, int64_t connectivity = 1, bool channel_axis = true) {
  const size_t rank = shape.size();
  Require(rank >= 2 && (rank <= 4 || (rank == 5 && shape[4] == 1)),
          "`images` must have rank 2, 3 or 4, or rank 5 and one channel, got shape ", shape, ".");
  const int64_t axes = rank < 4 ? 2 : 3;
  Require(connectivity >= 1 && connectivity <= axes, "`connectivity` must be from 1 to ", axes,
          " for `images` of shape ", shape, ", got ", connectivity, ".");
  const bool has_batch = rank > 3 || (rank == 3 && !(channel_axis && shape[2] == 1));
  // A side of one has no neighbours along it, and as the width it would make every run short.
  Shape sides = {1, 1, 1};
  std::copy_if(shape.begin() + has_batch, shape.end(), std::back_inserter(sides),
               [](int64_t side) { return side != 1; });
  const auto end = sides.end();
  return {ElementCount(shape), end[-3], end[-2], end[-1], connectivity};
}

}  // namespace tfa
