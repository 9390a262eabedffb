// The GPU's algorithm: a thread for each element.
#pragma once

#include "custom_ops/image/sharpness/sharpness_math.h"
#include "custom_ops/runtime/algorithms/deferred.h"

namespace tfa {

template <typename Launcher, typename T>
struct SharpnessGpu {
  Launcher launcher;

  void Sharpen(const SharpnessStep<T>& step) const { launcher.ForEach(step.g.size(), step); }

  template <typename Factor>
  void SharpenBack(const MakeSharpnessStepBack<T, Factor>& make) const {
    ForEachDeferred(launcher, make.g.size(), make);
  }
};

}  // namespace tfa
