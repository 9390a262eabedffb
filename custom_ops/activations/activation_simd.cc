#include "custom_ops/activations/activation_cpu.h"
#include "custom_ops/runtime/simd.h"

namespace tfa {

constexpr int64_t kBlock = 1 << 15;

template <Isa kIsa, typename Activation, typename T>
void ActivationLoops<kIsa, Activation, T>::Forward(const Threads& threads, Activation activation,
                                                   int64_t count, const T* x, T* y) {
  threads.For(count, kBlock, [=](int64_t begin, int64_t end) {
    Map([activation](auto v) { return activation.Forward(v); }, begin, end, y, x);
  });
}

template <Isa kIsa, typename Activation, typename T>
void ActivationLoops<kIsa, Activation, T>::Backward(const Threads& threads, Activation activation,
                                                    int64_t count, const T* dy, const T* x, T* dx) {
  threads.For(count, kBlock, [=](int64_t begin, int64_t end) {
    Map([activation](auto dv, auto v) { return activation.Backward(dv, v); }, begin, end, dx, dy,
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
