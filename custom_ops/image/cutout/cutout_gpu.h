// The GPU's algorithm: a thread for each element.
#pragma once

#include "custom_ops/image/cutout/cutout_math.h"

namespace tfa {

template <typename Launcher, typename T, typename Offset>
struct CutoutGpu {
  Launcher launcher;

  void Cut(const CutoutStep<T, Offset>& step) const {
    launcher.ForEach(step.g.images.size(), step);
  }
};

}  // namespace tfa
