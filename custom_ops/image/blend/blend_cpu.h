// The CPU loop.
#pragma once

#include "custom_ops/image/blend/blend_math.h"
#include "custom_ops/runtime/algorithms/images.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <Isa kIsa, typename T>
void BlendStretches(const BlendStep<T>& step, int64_t begin, int64_t end);

template <Isa kIsa, typename T>
struct BlendCpu {
  Threads threads;

  void Blend(int64_t count, const BlendStep<T>& step) const {
    threads.For(count, kImageBlock,
                [&](int64_t begin, int64_t end) { BlendStretches<kIsa>(step, begin, end); });
  }
};

}  // namespace tfa
