// The CPU loops.
#pragma once

#include "custom_ops/image/median_filter/median_filter_geometry.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <Isa kIsa, typename T>
struct MedianFilterCpu {
  Threads threads;

  void Select(const Window& window, T constant, const T* images,
              const MedianOutputs<T>& outputs) const;
};

}  // namespace tfa
