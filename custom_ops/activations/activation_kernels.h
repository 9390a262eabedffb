// The kernels of either device. A Backend has kDevice, and Forward and Backward over pointers.
#pragma once

#include <variant>

#include "custom_ops/activations/activation_math.h"
#include "custom_ops/runtime/kernel.h"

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
using Gelu = std::variant<GeluTanh, GeluExact>;

template <typename Activation, typename T>
auto ReadActivation(const Attributes& attributes) {
  if constexpr (std::is_same_v<Activation, Gelu>) {
    return attributes.Bool("approximate") ? Gelu(GeluTanh{}) : Gelu(GeluExact{});
  } else if constexpr (std::is_base_of_v<Bounds, Activation>) {
    return std::variant<Activation>(Activation{ReadBounds<T>(attributes)});
  } else {
    return std::variant<Activation>();
  }
}

template <typename Backend, typename Activation, typename T, bool kBackward>
class ActivationKernel {
 public:
  explicit ActivationKernel(const Attributes& attributes)
      : activation_(ReadActivation<Activation, T>(attributes)) {}

  void Compute(Context& context) const {
    const auto x = context.Input<T>(kBackward ? 1 : 0);
    if constexpr (kBackward) {
      const auto dy = context.Input<T>(0);
      RequireShape(dy.shape, x.shape, "gradients");
      T* dx = context.Output<T>(0, x.shape, {0, 1});
      std::visit([&](auto f) { Backend::Backward(context, f, x.size(), dy.data, x.data, dx); },
                 activation_);
    } else {
      T* y = context.Output<T>(0, x.shape, {0});
      std::visit([&](auto f) { Backend::Forward(context, f, x.size(), x.data, y); }, activation_);
    }
  }

 private:
  decltype(ReadActivation<Activation, T>(std::declval<Attributes>())) activation_;
};

template <typename Backend, typename Activation, typename... Ts>
void RegisterActivation(const std::string& op, Types<Ts...>) {
  (RegisterKernel<ActivationKernel<Backend, Activation, Ts, false>, Backend::kDevice>(
       op.c_str(), {{"T", kDataType<Ts>}}),
   ...);
  (RegisterKernel<ActivationKernel<Backend, Activation, Ts, true>, Backend::kDevice>(
       (op + "Grad").c_str(), {{"T", kDataType<Ts>}}),
   ...);
}

template <typename Backend>
void RegisterActivationKernels() {
  RegisterActivation<Backend, Hardshrink>("Addons>Hardshrink", FloatTypes{});
  RegisterActivation<Backend, Softshrink>("Addons>Softshrink", FloatTypes{});
  RegisterActivation<Backend, Tanhshrink>("Addons>Tanhshrink", FloatTypes{});
  RegisterActivation<Backend, Lisht>("Addons>Lisht", FloatTypes{});
  RegisterActivation<Backend, Mish>("Addons>Mish", FloatTypes{});
  RegisterActivation<Backend, Gelu>("Addons>Gelu", FloatTypes{});
}

}  // namespace tfa
