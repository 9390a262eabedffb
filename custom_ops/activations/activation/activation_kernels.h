// The kernels of either device.
#pragma once

#include "custom_ops/activations/activation/activation_math.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename T>
Bounds ReadBounds(const Attributes& attributes) {
  Bounds bounds{attributes.Float("lower"), attributes.Float("upper")};
  if (const auto bits = attributes.Ints("float64_bounds"); !bits.empty()) {
    Require(bits.size() == 2, "`float64_bounds` must hold two numbers, got ", bits, ".");
    bounds = {BitCast<double>(bits[0]), BitCast<double>(bits[1])};
  }
  Require(bounds.lower <= bounds.upper,
          "`lower` must not exceed `upper`, and neither may be NaN; got ", bounds.lower, " and ",
          bounds.upper, ".");
  return {Widen(Narrow<T>(bounds.lower)), Widen(Narrow<T>(bounds.upper))};
}

// GELU's two forms are one op, told apart by an attribute.
struct Gelu;

template <typename Formula, typename T>
Activation ReadActivation(const Attributes& attributes) {
  if constexpr (std::is_same_v<Formula, Gelu>) {
    return attributes.Bool("approximate") ? Activation(GeluTanh{}) : Activation(GeluExact{});
  } else if constexpr (std::is_base_of_v<Bounds, Formula>) {
    return Formula{ReadBounds<T>(attributes)};
  } else {
    return Formula{};
  }
}

template <typename Backend, typename Formula, typename T, bool kBackward>
class ActivationKernel : public Kernel {
 public:
  explicit ActivationKernel(const Attributes& attributes)
      : activation_(ReadActivation<Formula, T>(attributes)) {}

  void Compute(Context& context) const override {
    const Backend backend{context};
    const auto x = context.Input<T>(kBackward ? 1 : 0);
    if constexpr (kBackward) {
      const auto dy = context.Input<T>(0);
      RequireShape(dy.shape, x.shape, "gradients");
      T* dx = context.Output<T>(0, x.shape, {0, 1});
      backend.template Run<T>(
          [&](const auto& on) { on.Backward(activation_, x.size(), dy.data, x.data, dx); });
    } else {
      T* y = context.Output<T>(0, x.shape, {0});
      backend.template Run<T>(
          [&](const auto& on) { on.Forward(activation_, x.size(), x.data, y); });
    }
  }

 private:
  Activation activation_;
};

template <typename Backend, typename Formula>
void AddActivation(Library& library, const std::string& op) {
  FloatTypes::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    const TypeConstraint t{"T", kDataType<T>};
    library.AddKernel<ActivationKernel<Backend, Formula, T, false>>(op, Backend::kDevice, {t});
    library.AddKernel<ActivationKernel<Backend, Formula, T, true>>(op + "Grad", Backend::kDevice,
                                                                   {t});
  });
}

template <typename Backend>
void AddActivationKernels(Library& library) {
  AddActivation<Backend, Hardshrink>(library, "Addons>Hardshrink");
  AddActivation<Backend, Softshrink>(library, "Addons>Softshrink");
  AddActivation<Backend, Tanhshrink>(library, "Addons>Tanhshrink");
  AddActivation<Backend, Lisht>(library, "Addons>Lisht");
  AddActivation<Backend, Mish>(library, "Addons>Mish");
  AddActivation<Backend, Gelu>(library, "Addons>Gelu");
}

}  // namespace tfa
