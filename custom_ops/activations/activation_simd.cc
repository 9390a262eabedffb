#include "custom_ops/activations/activation_cpu.h"
#include "custom_ops/runtime/simd.h"

namespace tfa {

namespace {

constexpr int64_t kBlock = 1 << 15;

// The shrinks wait for memory, and an output this large would not stay in the cache anyway.
template <typename Activation, typename T>
bool IsWorthStreaming(int64_t count) {
  return std::is_base_of_v<Bounds, Activation> && count * sizeof(T) >= 16 << 20;
}

// Map, but a `streamed` output is written past the cache, which spares reading it first.
template <typename Function, typename T, typename... Inputs>
TFA_INLINE void MapBlock([[maybe_unused]] bool streamed, Function function, int64_t begin,
                         int64_t end, T* output, const Inputs*... inputs) {
#ifdef __AVX2__
  if constexpr (std::is_same_v<T, float>) {
    const bool aligned = reinterpret_cast<uintptr_t>(output + begin) % 32 == 0;
    if (streamed && aligned && ((output != inputs) && ...)) {
      for (; begin + kLanes<T> <= end; begin += kLanes<T>) {
        const Vec<T> v = function(Load(inputs + begin)...);
        for (int lane = 0; lane < kLanes<T>; lane += 8) {
          _mm256_stream_ps(output + begin + lane,
                           LoadRaw<__m256>(reinterpret_cast<const T*>(&v) + lane));
        }
      }
      _mm_sfence();
    }
  }
#endif
  Map(function, begin, end, output, inputs...);
}

}  // namespace

template <Isa kIsa, typename Activation, typename T>
void ActivationLoops<kIsa, Activation, T>::Forward(const Threads& threads, Activation activation,
                                                   int64_t count, const T* x, T* y) {
  threads.For(count, kBlock, [=](int64_t begin, int64_t end) {
    MapBlock(
        IsWorthStreaming<Activation, T>(count),
        [activation](auto v) { return activation.Forward(v); }, begin, end, y, x);
  });
}

template <Isa kIsa, typename Activation, typename T>
void ActivationLoops<kIsa, Activation, T>::Backward(const Threads& threads, Activation activation,
                                                    int64_t count, const T* dy, const T* x, T* dx) {
  threads.For(count, kBlock, [=](int64_t begin, int64_t end) {
    MapBlock(
        IsWorthStreaming<Activation, T>(count),
        [activation](auto dv, auto v) { return activation.Backward(dv, v); }, begin, end, dx, dy,
        x);
  });
}

#define TFA_INSTANTIATE(Activation)                                \
  template struct ActivationLoops<kThisIsa, Activation, Half>;     \
  template struct ActivationLoops<kThisIsa, Activation, BFloat16>; \
  template struct ActivationLoops<kThisIsa, Activation, float>;    \
  template struct ActivationLoops<kThisIsa, Activation, double>

TFA_INSTANTIATE(Hardshrink);
TFA_INSTANTIATE(Softshrink);
TFA_INSTANTIATE(Tanhshrink);
TFA_INSTANTIATE(Lisht);
TFA_INSTANTIATE(Mish);
TFA_INSTANTIATE(GeluTanh);
TFA_INSTANTIATE(GeluExact);

}  // namespace tfa
