// The GPU's algorithm: a thread for each pixel.
#pragma once

#include "custom_ops/image/hsv_in_yiq/hsv_in_yiq_math.h"
#include "custom_ops/runtime/algorithms/deferred.h"

namespace tfa {

template <typename Launcher, typename T>
struct HsvInYiqGpu {
  Launcher launcher;

  void Transform(int64_t pixels, const PixelStep<T>& step) const { launcher.ForEach(pixels, step); }

  void TransformBack(int64_t pixels, const MakeStepBack<T>& make) const {
    ForEachDeferred(launcher, pixels, make);
  }
};

}  // namespace tfa
