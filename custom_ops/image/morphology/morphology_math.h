// Integer keys of which the greatest wins. Dilation and erosion, and all types of one size, then
// share their loops, and neither NaN nor the flushing of subnormals can upset those.
#pragma once

#include "custom_ops/runtime/core/numeric_types.h"

namespace tfa {

// Every CPU has an instruction for the maximum of unsigned bytes, and of signed 16-bit words.
template <typename T>
using BitsOf =
    std::conditional_t<sizeof(T) == 1, uint8_t,
                       std::conditional_t<sizeof(T) == 2, int16_t,
                                          std::conditional_t<sizeof(T) == 4, int32_t, int64_t>>>;

// Turns the bits of pixels into keys and back. NaN beats every number, and both zeros become 0.
// V is a K or a vector of them.
template <typename K>
struct PixelOrder {
  static constexpr K kLeast = std::numeric_limits<K>::min(), kMost = std::numeric_limits<K>::max();

  K flip;
  K outside;  // The key of what lies outside, which is no greater than any pixel's.
  // For integers these three select nothing.
  K magnitude = 0, infinity = 0, negative_below = kLeast;

  template <typename V>
  TFA_HOST_DEVICE V ToKey(V bits) const {
    if constexpr (sizeof(K) == 1) {
      return bits ^ flip;
    } else {
      // Flipped or not, this key stands for a NaN.
      constexpr K kNan = kMost - 1;
      return (bits & magnitude) > infinity ? kNan : Complement(bits) ^ flip;
    }
  }

  template <typename V>
  TFA_HOST_DEVICE V ToBits(V key) const {
    if constexpr (sizeof(K) == 1) {
      return key ^ flip;
    } else {
      return Complement<V>(key ^ flip);
    }
  }

  // From a float's sign and magnitude to two's complement, or back.
  template <typename V>
  TFA_HOST_DEVICE V Complement(V bits) const {
    return bits < negative_below ? kLeast - (bits | kLeast) : bits;
  }
};

// The orders of a dilation and of an erosion.
template <typename K>
struct PixelOrders {
  PixelOrder<K> dilation, erosion;

  const PixelOrder<K>& Of(bool erodes) const { return erodes ? erosion : dilation; }
};

template <typename T, typename K = BitsOf<T>>
PixelOrders<K> OrdersOf() {
  const auto make = [](bool erodes) {
    PixelOrder<K> order{static_cast<K>(erodes ? -1 : 0), 0};
    T outside;
    if constexpr (std::is_integral_v<T>) {
      if (std::is_signed_v<T> != std::is_signed_v<K>)
        order.flip ^= std::numeric_limits<std::make_signed_t<K>>::min();
      outside = erodes ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min();
    } else {
      order.magnitude = order.kMost;
      order.infinity = BitCast<K>(Narrow<T>(INFINITY));
      order.negative_below = 0;
      outside = Narrow<T>(erodes ? INFINITY : -INFINITY);
    }
    order.outside = order.ToKey(BitCast<K>(outside));
    return order;
  };
  return {make(false), make(true)};
}

}  // namespace tfa
