// The smoothed pixel is (box + 4 * pixel) / 13, where box is the sum of its 3 x 3 window. Blending
// from there to the pixel by `factor` gives pixel + gain * (9 * pixel - box).
#pragma once

#include "custom_ops/runtime/algorithms/images.h"
#include "custom_ops/runtime/core/numeric_types.h"

namespace tfa {

using SharpnessTypes = Types<uint8_t, uint16_t, Half, BFloat16, float, double>;

TFA_HOST_DEVICE double SharpnessGain(double factor) { return (factor - 1) / 13; }

// One element. The outermost pixels stay as they are.
template <typename T>
struct SharpnessStep {
  ImageBatch g;
  Wide<T> gain;
  bool transposed;  // For the gradient.
  const T* from;
  T* to;

  TFA_HOST_DEVICE bool IsInner(int64_t y, int64_t x) const {
    return y > 0 && y + 1 < g.height && x > 0 && x + 1 < g.width;
  }

  TFA_HOST_DEVICE void At(int64_t i, int64_t y, int64_t x) const {
    if (!transposed && !IsInner(y, x)) {
      to[i] = from[i];
      return;
    }
    Wide<T> box = 0;
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) {
        if (!transposed || IsInner(y + dy, x + dx))
          box += Widen(from[i + dy * g.row_size() + dx * g.channels]);
      }
    }
    const Wide<T> pixel = Widen(from[i]);
    to[i] = Narrow<T>(pixel + gain * ((IsInner(y, x) ? 9 * pixel : 0) - box));
  }

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const int64_t pixel = i / g.channels;
    At(i, pixel / g.width % g.height, pixel % g.width);
  }
};

template <typename T>
TFA_HOST_DEVICE bool IsFiniteFactor(double factor) {
  return std::abs(factor) <= std::numeric_limits<Wide<T>>::max();
}

// Makes the step of the gradient, on the device that holds the factor.
template <typename T, typename Factor>
struct MakeSharpnessStepBack {
  ImageBatch g;
  const Factor* factor;
  const T* from;
  T* to;

  TFA_HOST_DEVICE SharpnessStep<T> operator()() const {
    const Wide<T> gain = IsFiniteFactor<T>(*factor) ? SharpnessGain(*factor) : NAN;
    return {g, gain, true, from, to};
  }
};

}  // namespace tfa
