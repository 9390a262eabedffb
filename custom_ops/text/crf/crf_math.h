// What the forward algorithms of both devices share.
#pragma once

#include <type_traits>

namespace tfa {

// Underflow changes no digit of a sum above this, and sums of its reciprocal do not overflow.
template <typename T>
constexpr T kTrusted = std::is_same_v<T, float> ? 1e-20 : 1e-250;

}  // namespace tfa
