// How the steps of a GPU algorithm divide their memory. A step that takes one element spends most
// of its time on finding it.
#pragma once

#include "custom_ops/runtime/core/numeric_types.h"
#include "custom_ops/runtime/core/shape.h"

#ifdef __CUDA_ARCH__
#define TFA_UNROLL _Pragma("unroll")
#else
#define TFA_UNROLL
#endif

namespace tfa {

// One step's share of the channels of an item, such as a pixel. An item's steps take its channels
// by turns, so that neighbouring threads touch neighbouring memory.
template <int kSize = 4>
struct ChannelShare {
  static constexpr int kMost = kSize;

  int64_t channels, steps, item, first;

  TFA_HOST_DEVICE static int64_t StepsPerItem(int64_t channels) { return CeilDiv(channels, kSize); }

  TFA_HOST_DEVICE ChannelShare(int64_t step, int64_t channels)
      : channels(channels),
        steps(StepsPerItem(channels)),
        item(steps == 1 ? step : step / steps),
        first(step - item * steps) {}

  // Calls `visit(k, channel)` with k counting from 0, so that an array by k stays in registers.
  template <typename Visit>
  TFA_HOST_DEVICE void ForEach(const Visit& visit) const {
    TFA_UNROLL
    for (int k = 0; k < kSize; ++k) {
      if (first + k * steps < channels) visit(k, first + k * steps);
    }
  }
};

// The most that a thread moves in one instruction.
template <typename T>
struct alignas(16) Pack {
  static constexpr int kSize = 16 / sizeof(T);

  T values[kSize];

  TFA_HOST_DEVICE static bool StartsAt(const T* address) {
    return reinterpret_cast<uintptr_t>(address) % sizeof(Pack) == 0;
  }

  TFA_HOST_DEVICE static Pack Load(const T* from) { return *reinterpret_cast<const Pack*>(from); }
  TFA_HOST_DEVICE void Store(T* to) const { *reinterpret_cast<Pack*>(to) = *this; }
};

// Adds the products of two rows to `sum` in order, so alignment does not change a bit.
template <typename T>
TFA_HOST_DEVICE void AddProducts(const T* a, const T* b, int64_t count, int64_t stride,
                                 Wide<T>& sum) {
  int64_t i = 0;
  if (stride == 1 && Pack<T>::StartsAt(a) && Pack<T>::StartsAt(b)) {
    for (; i + Pack<T>::kSize <= count; i += Pack<T>::kSize) {
      const auto x = Pack<T>::Load(a + i), y = Pack<T>::Load(b + i);
      TFA_UNROLL
      for (int k = 0; k < Pack<T>::kSize; ++k) sum += Widen(x.values[k]) * Widen(y.values[k]);
    }
  }
  for (; i < count; ++i) sum += Widen(a[i * stride]) * Widen(b[i * stride]);
}

}  // namespace tfa
