// The GPU's steps: a thread for each column, and then for each channel of each row.
#pragma once

#include "custom_ops/image/distance_transform/distance_transform_math.h"

namespace tfa {

template <typename W>
struct ColumnStep {
  Planes planes;
  const uint8_t* images;
  W* vertical;

  TFA_HOST_DEVICE void operator()(int64_t index) const {
    const int64_t stride = planes.row_length();
    const int64_t first = index / stride * planes.height * stride + index % stride;
    const int64_t last = first + (planes.height - 1) * stride;
    W distance = INFINITY;
    for (int64_t i = first; i <= last; i += stride)
      vertical[i] = distance = images[i] ? distance + 1 : 0;
    for (int64_t i = last - stride; i >= first; i -= stride)
      vertical[i] = distance = distance + 1 < vertical[i] ? distance + 1 : vertical[i];
  }
};

template <typename W>
struct RowStep {
  Planes planes;
  const W* vertical;
  W* distances;
  W farthest = kFarthest<W>;

  TFA_HOST_DEVICE void operator()(int64_t index) const {
    const int64_t at = index / planes.channels * planes.row_length() + index % planes.channels;
    Envelope<W>{vertical + at, distances + at, planes.width, planes.channels}.Solve(farthest);
  }
};

template <typename Launcher, typename W>
struct DistanceTransformGpu {
  Launcher launcher;

  void Forward(const Planes& planes, const uint8_t* images, W* distances) const {
    if (planes.size() == 0) return;
    W* vertical = launcher.template Scratch<W>(planes.size());
    launcher.ForEach(planes.size() / planes.height, ColumnStep<W>{planes, images, vertical});
    launcher.ForEach(planes.size() / planes.width, RowStep<W>{planes, vertical, distances});
  }

  template <typename T>
  void Saturate(int64_t count, const W* from, T* to) const {
    launcher.ForEach(count, NarrowStep<T>{from, to});
  }
};

}  // namespace tfa
