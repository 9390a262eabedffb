// Contrast-limited adaptive histogram equalization (Zuiderveld, 1994) on the CPU.
#pragma once

#include "custom_ops/image/clahe/clahe_geometry.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <typename T>
constexpr int64_t kLevels = int64_t{1} << 8 * sizeof(T);

template <Isa kIsa, typename T>
struct ClaheCpu {
  Threads threads;

  // The images must not be empty.
  void Equalize(const ClaheGeometry& g, const T* images, T* output) const;
};

}  // namespace tfa
