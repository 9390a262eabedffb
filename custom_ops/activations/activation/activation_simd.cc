#include "custom_ops/activations/activation/activation_cpu.h"
#include "custom_ops/runtime/simd/simd.h"

namespace tfa {

namespace {

constexpr int64_t kBlock = 1 << 15;

// The shrinks wait for memory, and an output this large would not stay in the cache anyway.
template <typename Formula, typename T>
bool IsWorthStreaming(int64_t count) {
  return std::is_base_of_v<Bounds, Formula> && count * sizeof(T) >= 16 << 20;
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

template <Isa kIsa, typename T>
void ActivationCpu<kIsa, T>::Forward(const Activation& activation, int64_t count, const T* x,
                                     T* y) const {
  const auto run = [&](auto f) {
    threads.For(count, kBlock, [=](int64_t begin, int64_t end) {
      MapBlock(
          IsWorthStreaming<decltype(f), T>(count), [f](auto v) { return f.Forward(v); }, begin, end,
          y, x);
    });
  };
  std::visit(run, activation);
}

template <Isa kIsa, typename T>
void ActivationCpu<kIsa, T>::Backward(const Activation& activation, int64_t count, const T* dy,
                                      const T* x, T* dx) const {
  const auto run = [&](auto f) {
    threads.For(count, kBlock, [=](int64_t begin, int64_t end) {
      MapBlock(
          IsWorthStreaming<decltype(f), T>(count),
          [f](auto dv, auto v) { return f.Backward(dv, v); }, begin, end, dx, dy, x);
    });
  };
  std::visit(run, activation);
}

template struct ActivationCpu<kThisIsa, Half>;
template struct ActivationCpu<kThisIsa, BFloat16>;
template struct ActivationCpu<kThisIsa, float>;
template struct ActivationCpu<kThisIsa, double>;

}  // namespace tfa
