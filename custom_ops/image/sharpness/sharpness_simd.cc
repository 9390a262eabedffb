#include "custom_ops/image/sharpness/sharpness_cpu.h"
#include "custom_ops/runtime/simd/simd.h"

namespace tfa {
namespace {

template <typename T>
constexpr int kStep = std::is_same_v<T, uint8_t> ? kVectorBytes : kLanes<T>;

// kStep<T> elements, whose neighbours are `down` and `across` away.
template <typename T>
TFA_INLINE void SharpenVector(const T* from, int64_t down, int64_t across, Wide<T> gain, T* to) {
  const auto three = [&](const T* at) { return Load(at - across) + Load(at) + Load(at + across); };
  const auto pixels = Load(from), box = three(from - down) + three(from) + three(from + down);
  Store(pixels + gain * (9 * pixels - box), to);
}

// Bytes never leave their lanes: the even and the odd ones are summed in 16 bits, and then each of
// the four in 32 bits takes its turn as a float.
template <>
TFA_INLINE void SharpenVector(const uint8_t* from, int64_t down, int64_t across, float gain,
                              uint8_t* to) {
  using Words = Vec<uint16_t>;
  using Bits = Vec<uint32_t>;
  using Signed = Vec<int32_t>;
  const Words pixels = LoadRaw<Words>(from);
  // Modulo 2^16, `both` is the even bytes' result plus 256 times the odd bytes'.
  Words both = pixels << 3, odd = pixels >> 8 << 3;
#pragma GCC unroll 9
  for (int tap = 0; tap < 9; ++tap) {
    if (tap == 4) continue;
    const Words other = LoadRaw<Words>(from + (tap / 3 - 1) * down + (tap % 3 - 1) * across);
    both -= other;
    odd -= other >> 8;
  }
  const Bits details[] = {BitCast<Bits>(both - (odd << 8)), BitCast<Bits>(odd)};
  // Floats near this one are whole numbers, with the offset from it in their lowest bits.
  constexpr float kOrigin = 0x1.8p23f;
  Bits result = {};
#pragma GCC unroll 4
  for (int byte = 0; byte < 4; ++byte) {
    const Signed detail = BitCast<Signed>(details[byte % 2] << (byte < 2 ? 16 : 0)) >> 16;
    const Bits pixel = (BitCast<Bits>(pixels) >> 8 * byte & 255) | BitCast<uint32_t>(kOrigin);
    Vec<float> sum =
        BitCast<Vec<float>>(pixel) + gain * __builtin_convertvector(detail, Vec<float>);
    sum = sum > kOrigin ? sum : kOrigin;
    sum = sum < kOrigin + 255 ? sum : kOrigin + 255;
    result |= (BitCast<Bits>(sum) & 255) << 8 * byte;
  }
  StoreRaw(result, to);
}

}  // namespace

template <Isa kIsa, typename T>
void SharpenRows(const SharpnessStep<T>& given, int64_t begin, int64_t end) {
  const SharpnessStep<T> step = given;
  const int64_t down = step.g.row_size(), across = step.g.channels;
  // Where all of a window is inner, the transpose is the same sum.
  const int64_t margin = step.transposed ? 2 : 1, inner = down - 2 * margin * across;
  for (int64_t row = begin; row < end; ++row) {
    const int64_t y = row % step.g.height, start = row * down;
    const auto one_by_one = [&](int64_t left, int64_t right) {
      for (int64_t x = left; x < right; ++x) {
        for (int64_t c = 0; c < across; ++c) step.At(start + x * across + c, y, x);
      }
    };
    if (y < margin || y + margin >= step.g.height || inner < kStep<T>) {
      one_by_one(0, step.g.width);
      continue;
    }
    one_by_one(0, margin);
    for (int64_t done = 0; done < inner; done += kStep<T>) {
      const int64_t i = start + margin * across + std::min(done, inner - kStep<T>);
      SharpenVector(step.from + i, down, across, step.gain, step.to + i);
    }
    one_by_one(step.g.width - margin, step.g.width);
  }
}

template void SharpenRows<kThisIsa>(const SharpnessStep<uint8_t>&, int64_t, int64_t);
template void SharpenRows<kThisIsa>(const SharpnessStep<uint16_t>&, int64_t, int64_t);
template void SharpenRows<kThisIsa>(const SharpnessStep<Half>&, int64_t, int64_t);
template void SharpenRows<kThisIsa>(const SharpnessStep<BFloat16>&, int64_t, int64_t);
template void SharpenRows<kThisIsa>(const SharpnessStep<float>&, int64_t, int64_t);
template void SharpenRows<kThisIsa>(const SharpnessStep<double>&, int64_t, int64_t);

}  // namespace tfa
