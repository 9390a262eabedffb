// The CPU loop.
#pragma once

#include "custom_ops/image/hsv_in_yiq/hsv_in_yiq_math.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <typename T>
constexpr bool kHasHsvVectors = !(std::is_integral_v<T> && std::is_signed_v<T>);

// Takes those from `begin` to before `end` of all the `pixels`.
template <Isa kIsa, typename T>
void TransformVectors(const PixelStep<T>& step, int64_t pixels, int64_t begin, int64_t end);

template <Isa kIsa, typename T>
struct HsvInYiqCpu {
  Threads threads;

  void Transform(int64_t pixels, const PixelStep<T>& step) const {
    threads.For(pixels, (1 << 16) / sizeof(T), [&](int64_t begin, int64_t end) {
      if constexpr (kHasHsvVectors<T>) {
        TransformVectors<kIsa>(step, pixels, begin, end);
      } else {
        for (int64_t pixel = begin; pixel < end; ++pixel) step(pixel);
      }
    });
  }

  void TransformBack(int64_t pixels, const MakeStepBack<T>& make) const {
    Transform(pixels, make());
  }
};

}  // namespace tfa
