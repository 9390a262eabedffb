// The GPU's algorithm: a thread for each element.
#pragma once

#include "custom_ops/image/blend/blend_math.h"

namespace tfa {

template <typename Launcher, typename T>
struct BlendGpu {
  Launcher launcher;

  void Blend(int64_t count, const BlendStep<T>& step) const { launcher.ForEach(count, step); }
};

}  // namespace tfa
