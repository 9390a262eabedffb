// The pixels of masks as bits, so that the types of one size share their loops.
#pragma once

#include "custom_ops/runtime/core/numeric_types.h"

namespace tfa {

using MaskTypes = Types<int64_t, int32_t, uint16_t, int16_t, uint8_t, int8_t, Half, float, BFloat16,
                        double, bool>;

template <typename T>
using BitsOf =
    std::conditional_t<sizeof(T) == 1, uint8_t,
                       std::conditional_t<sizeof(T) == 2, uint16_t,
                                          std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

// A float is zero if its magnitude is, and equals nothing if that is above infinity's.
template <typename Bits>
struct Encoding {
  Bits magnitude = static_cast<Bits>(-1), infinity = static_cast<Bits>(-1);
};

template <typename T>
Encoding<BitsOf<T>> EncodingOf() {
  Encoding<BitsOf<T>> encoding;
  if constexpr (!std::is_integral_v<T>) {
    encoding.magnitude >>= 1;
    encoding.infinity = BitCast<BitsOf<T>>(Narrow<T>(INFINITY));
  }
  return encoding;
}

}  // namespace tfa
