// Three vectors hold a whole number of pixels. The lane count is no multiple of 3, so in each lane
// they hold one red, one green and one blue, and blending alone sorts them by channel. A pixel's
// green is then one lane after its red, and its blue two.
#include "custom_ops/image/hsv_in_yiq/hsv_in_yiq_cpu.h"
#include "custom_ops/runtime/simd/simd.h"

namespace tfa {
namespace {

// Lane l comes from v[(kFirst + kSlope * l) % 3].
template <int kFirst, int kSlope, typename V, int... kLane>
TFA_INLINE V Blend(const V (&v)[3], std::integer_sequence<int, kLane...>) {
  constexpr int kCount = sizeof...(kLane);
  const V two = __builtin_shufflevector(v[0], v[1],
                                        (kLane + ((kFirst + kSlope * kLane) % 3 == 1) * kCount)...);
  return __builtin_shufflevector(two, v[2],
                                 (kLane + ((kFirst + kSlope * kLane) % 3 == 2) * kCount)...);
}

template <int kBy, typename V, int... kLane>
TFA_INLINE V Rotate(V v, std::integer_sequence<int, kLane...>) {
  return __builtin_shufflevector(v, v, ((kLane + kBy) % sizeof...(kLane))...);
}

template <typename T>
TFA_INLINE void TransformThree(const ColourMatrix<Wide<T>>& matrix, const T* from, T* to) {
  using V = Vec<Wide<T>>;
  constexpr int kCount = kLanes<T>;
  constexpr std::make_integer_sequence<int, kCount> kAll;
  // Lane l of vector j is channel (j * kCount + l) % 3, and kCount is its own inverse modulo 3.
  const V in[] = {Load(from), Load(from + kCount), Load(from + 2 * kCount)};
  const V red = Blend<0, 2 * kCount>(in, kAll);
  const V green = Rotate<1>(Blend<kCount, 2 * kCount>(in, kAll), kAll);
  const V blue = Rotate<2>(Blend<2 * kCount, 2 * kCount>(in, kAll), kAll);
  const V out[] = {matrix.Channel(0, red, green, blue),
                   Rotate<kCount - 1>(matrix.Channel(1, red, green, blue), kAll),
                   Rotate<kCount - 2>(matrix.Channel(2, red, green, blue), kAll)};
  Store(Blend<0, 1>(out, kAll), to);
  Store(Blend<kCount, 1>(out, kAll), to + kCount);
  Store(Blend<2 * kCount, 1>(out, kAll), to + 2 * kCount);
}

}  // namespace

template <Isa kIsa, typename T>
void TransformVectors(const PixelStep<T>& step, int64_t begin, int64_t end) {
  const auto [matrix, from, to] = step;
  int64_t pixel = begin;
  for (; pixel + kLanes<T> <= end; pixel += kLanes<T>)
    TransformThree(matrix, from + 3 * pixel, to + 3 * pixel);
  if (pixel == end) return;
  T rest[3 * kLanes<T>] = {};
  std::copy(from + 3 * pixel, from + 3 * end, rest);
  TransformThree(matrix, rest, rest);
  std::copy_n(rest, 3 * (end - pixel), to + 3 * pixel);
}

template void TransformVectors<kThisIsa>(const PixelStep<uint8_t>&, int64_t, int64_t);
template void TransformVectors<kThisIsa>(const PixelStep<Half>&, int64_t, int64_t);
template void TransformVectors<kThisIsa>(const PixelStep<BFloat16>&, int64_t, int64_t);
template void TransformVectors<kThisIsa>(const PixelStep<float>&, int64_t, int64_t);
template void TransformVectors<kThisIsa>(const PixelStep<double>&, int64_t, int64_t);

}  // namespace tfa
