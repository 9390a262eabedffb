// The GPU's steps: a thread for each line along one axis after another.
#pragma once

#include "custom_ops/image/distance_transform/distance_transform_math.h"

namespace tfa {

template <typename W>
struct SweepStep {
  Masks masks;
  const uint8_t* images;
  W* steps;

  TFA_HOST_DEVICE void operator()(int64_t index) const {
    const int64_t stride = masks.outer_stride();
    const int64_t first = index / stride * masks.example_size() + index % stride;
    const int64_t last = first + (masks.outer_side() - 1) * stride;
    W distance = INFINITY;
    for (int64_t i = first; i <= last; i += stride)
      steps[i] = distance = images[i] ? distance + 1 : 0;
    for (int64_t i = last - stride; i >= first; i -= stride)
      steps[i] = distance = distance + 1 < steps[i] ? distance + 1 : steps[i];
  }
};

template <typename W>
struct EnvelopeStep {
  Masks masks;
  Metrics metrics;
  bool is_across;
  const W* input;
  W* output;

  TFA_HOST_DEVICE void operator()(int64_t index) const {
    const int64_t size = is_across ? masks.width : masks.height;
    const int64_t stride = is_across ? masks.channels : masks.row_length();
    const int64_t at = index / stride * size * stride + index % stride;
    const Metric metric = metrics[at / masks.example_size()];
    const Pass pass = is_across ? Pass::Across(masks, metric) : Pass::Down(metric);
    Envelope<W, true>{pass, input + at, output + at, size, stride, stride}.Solve();
  }
};

template <typename Launcher, typename W>
struct DistanceTransformGpu {
  Launcher launcher;

  void Forward(const Masks& masks, Metrics metrics, const uint8_t* images, W* distances) const {
    const int64_t size = masks.size();
    if (size == 0) return;
    W* scratch = launcher.template Scratch<W>(size);
    launcher.ForEach(size / masks.outer_side(),
                     SweepStep<W>{masks, images, masks.are_volumes ? distances : scratch});
    if (masks.are_volumes) {
      launcher.ForEach(size / masks.height,
                       EnvelopeStep<W>{masks, metrics, false, distances, scratch});
    }
    launcher.ForEach(size / masks.width, EnvelopeStep<W>{masks, metrics, true, scratch, distances});
  }

  template <typename Bits>
  void Flag(int64_t count, const NonzeroStep<Bits>& step) const {
    launcher.ForEach(count, step);
  }

  template <typename T>
  void Saturate(int64_t count, const W* from, T* to) const {
    launcher.ForEach(count, NarrowStep<T>{from, to});
  }
};

}  // namespace tfa
