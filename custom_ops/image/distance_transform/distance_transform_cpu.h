// The CPU loops, for float and double.
#pragma once

#include "custom_ops/image/distance_transform/distance_transform_math.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <Isa kIsa, typename W>
struct DistanceTransformCpu {
  Threads threads;

  void Forward(const Masks& masks, Metrics metrics, const uint8_t* images, W* distances) const;

  template <typename Bits>
  void Flag(int64_t count, const NonzeroStep<Bits>& step) const {
    threads.For(count, kImageBlock, [&](int64_t begin, int64_t end) {
      const NonzeroStep<Bits> flag = step;
      for (int64_t i = begin; i < end; ++i) flag(i);
    });
  }

  template <typename T>
  void Saturate(int64_t count, const W* from, T* to) const {
    threads.For(count, BlockFor(2), [&](int64_t begin, int64_t end) {
      const NarrowStep<T> narrow{from, to};
      for (int64_t i = begin; i < end; ++i) narrow(i);
    });
  }
};

}  // namespace tfa
