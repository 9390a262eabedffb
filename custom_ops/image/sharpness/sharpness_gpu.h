// The GPU's algorithm: a thread for each element.
#pragma once

#include "custom_ops/image/sharpness/sharpness_math.h"

namespace tfa {

template <typename Launcher, typename T>
struct SharpnessGpu {
  Launcher launcher;

  void Sharpen(const SharpnessStep<T>& step) const { launcher.ForEach(step.g.size(), step); }
};

}  // namespace tfa
