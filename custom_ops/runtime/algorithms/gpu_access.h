// How the steps of a GPU algorithm divide their memory. A step that takes one element spends most
// of its time on finding it.
#pragma once

#include "custom_ops/runtime/core/numeric_types.h"
#include "custom_ops/runtime/core/shape.h"

#ifdef __CUDA_ARCH__
#define TFA_UNROLL _Pragma("unroll")
#define TFA_UNROLL_BY_4 _Pragma("unroll 4")
#else
#define TFA_UNROLL
#define TFA_UNROLL_BY_4
#endif

namespace tfa {

// A GPU has no instruction that divides integers. This multiplies by the reciprocal instead, which
// is exact while both numbers are below 2^32.
class Divisor {
 public:
  explicit Divisor(int64_t by)
      : by_(by), reciprocal_(by > 1 && by >> 32 == 0 ? UINT64_MAX / by + 1 : 0) {}

  // For `n` from 0 on.
  TFA_HOST_DEVICE int64_t Quotient(int64_t n) const {
    if (by_ == 1) return n;
    if (reciprocal_ == 0 || n >> 32 != 0) return n / by_;
    const uint64_t narrow = static_cast<uint32_t>(n);
    return ((reciprocal_ >> 32) * narrow + ((reciprocal_ & UINT32_MAX) * narrow >> 32)) >> 32;
  }

  struct Parts {
    int64_t quotient, remainder;
  };

  TFA_HOST_DEVICE Parts Split(int64_t n) const {
    const int64_t quotient = Quotient(n);
    return {quotient, n - quotient * by_};
  }

 private:
  int64_t by_;
  uint64_t reciprocal_;
};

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

  // The same, given StepsPerItem as a divisor.
  TFA_HOST_DEVICE ChannelShare(int64_t step, int64_t channels, const Divisor& by_steps)
      : channels(channels),
        steps(StepsPerItem(channels)),
        item(by_steps.Quotient(step)),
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

// The share of an item of exactly kSize channels, all of whose offsets are then constants.
template <int kSize>
struct WholeItem {
  static constexpr int kMost = kSize;
  static constexpr int64_t channels = kSize;

  int64_t item;

  TFA_HOST_DEVICE static int64_t StepsPerItem(int64_t) { return 1; }

  TFA_HOST_DEVICE WholeItem(int64_t step, int64_t, const Divisor&) : item(step) {}

  template <typename Visit>
  TFA_HOST_DEVICE void ForEach(const Visit& visit) const {
    TFA_UNROLL
    for (int k = 0; k < kSize; ++k) visit(k, k);
  }
};

// How the steps of one launch share out the channels.
template <typename S>
struct Sharing {
  using Share = S;

  int64_t channels, steps = Share::StepsPerItem(channels);
  Divisor by_steps{steps};

  TFA_HOST_DEVICE Share Of(int64_t step) const { return Share(step, channels, by_steps); }
};

// Calls `visit(sharing)`. RGB images are common enough to have steps of their own.
template <int kSize = 4, typename Visit>
void WithSharing(int64_t channels, const Visit& visit) {
  if (channels == 3) return visit(Sharing<WholeItem<3>>{channels});
  visit(Sharing<ChannelShare<kSize>>{channels});
}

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
