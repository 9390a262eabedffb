// The CPU loop.
#pragma once

#include "custom_ops/image/sharpness/sharpness_math.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <Isa kIsa, typename T>
void SharpenRows(const SharpnessStep<T>& step, int64_t begin, int64_t end);

template <Isa kIsa, typename T>
struct SharpnessCpu {
  Threads threads;

  void Sharpen(const SharpnessStep<T>& step) const {
    if (step.g.size() == 0) return;
    threads.For(step.g.rows(), kImageBlock / sizeof(T) / step.g.row_size(),
                [&](int64_t begin, int64_t end) { SharpenRows<kIsa>(step, begin, end); });
  }

  template <typename Factor>
  void SharpenBack(const MakeSharpnessStepBack<T, Factor>& make) const {
    Sharpen(make());
  }
};

}  // namespace tfa
