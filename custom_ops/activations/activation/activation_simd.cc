#include "custom_ops/activations/activation/activation_cpu.h"
#include "custom_ops/runtime/simd/streaming.h"

namespace tfa {

namespace {

constexpr int64_t kBlock = 1 << 15;

// Map, for floats that the cache does not hold. Their inputs are fetched well ahead, or memory
// would rest while the arithmetic runs. Returns where the whole batches end.
template <typename Function, typename... Inputs>
TFA_INLINE int64_t MapLarge(Function function, int64_t begin, int64_t end, float* output,
                            const Inputs*... inputs) {
  constexpr int kLine = kLineBytes / sizeof(float), kBatch = 32 * kLine;
  // An output that replaces an input is in the cache by the time that it is written.
  const bool streamed = ((output != inputs) && ...);
  for (; begin + kBatch <= end; begin += kBatch) {
    alignas(kLineBytes) float batch[kBatch];
    float* const to = streamed ? batch : output + begin;
#pragma GCC unroll 1
    for (int line = 0; line < kBatch; line += kLine) {
      (Fetch(inputs + begin + line + kFetchAhead<float>, kLine), ...);
      for (int i = line; i < line + kLine; i += kLanes<float>)
        Store(function(Load(inputs + begin + i)...), to + i);
    }
    if (streamed) StreamCopy(batch, kBatch, output + begin);
  }
  FinishStreaming();
  return begin;
}

template <typename Function, typename T, typename... Inputs>
void MapAll(const Threads& threads, Function function, int64_t count, T* output,
            const Inputs*... inputs) {
  const bool is_large = IsWorthStreaming<T>(count);
  threads.For(count, is_large ? 4 * kBlock : kBlock, [=](int64_t begin, int64_t end) {
    if constexpr (std::is_same_v<T, float>) {
      if (is_large) begin = MapLarge(function, begin, end, output, inputs...);
    }
    Map(function, begin, end, output, inputs...);
  });
}

}  // namespace

template <Isa kIsa, typename T>
void ActivationCpu<kIsa, T>::Forward(const Activation& activation, int64_t count, const T* x,
                                     T* y) const {
  const auto run = [&](auto f) {
    MapAll(threads, [f](auto v) { return f.Forward(v); }, count, y, x);
  };
  std::visit(run, activation);
}

template <Isa kIsa, typename T>
void ActivationCpu<kIsa, T>::Backward(const Activation& activation, int64_t count, const T* dy,
                                      const T* x, T* dx) const {
  const auto run = [&](auto f) {
    MapAll(threads, [f](auto dv, auto v) { return f.Backward(dv, v); }, count, dx, dy, x);
  };
  std::visit(run, activation);
}

template struct ActivationCpu<kThisIsa, Half>;
template struct ActivationCpu<kThisIsa, BFloat16>;
template struct ActivationCpu<kThisIsa, float>;
template struct ActivationCpu<kThisIsa, double>;

}  // namespace tfa
