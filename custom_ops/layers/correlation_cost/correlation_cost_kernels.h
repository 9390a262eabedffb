// The kernels of either device.
#pragma once

#include "custom_ops/layers/correlation_cost/correlation_cost_geometry.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

// 0.23's ops put the displacements first for either layout of the inputs, and pad by strides.
inline CorrelationSettings ReadSettings(const Attributes& attributes, bool is_v2) {
  const bool channels_first = attributes.Text("data_format") == "NCHW";
  return {attributes.Int("kernel_size"), attributes.Int("max_displacement"),
          attributes.Int("stride_1"),    attributes.Int("stride_2"),
          attributes.Int("pad"),         channels_first,
          is_v2 && !channels_first,      !is_v2 || attributes.Bool("pad_by_strides")};
}

template <typename Backend, typename T, bool kBackward, bool kV2>
class CorrelationKernel : public Kernel {
 public:
  explicit CorrelationKernel(const Attributes& attributes)
      : settings_(ReadSettings(attributes, kV2)) {}

  void Compute(Context& context) const override {
    const Backend backend{context};
    const auto a = context.Input<T>(0), b = context.Input<T>(1);
    const CorrelationGeometry g = CheckCorrelation(settings_, a.shape, b.shape);
    if constexpr (kBackward) {
      const auto gradients = context.Input<T>(2);
      RequireShape(gradients.shape, g.costs_shape(), "top_diff");
      T *of_a = context.Output<T>(0, a.shape), *of_b = context.Output<T>(1, b.shape);
      backend.template Run<T>([&](const auto& correlation) {
        correlation.Backward(g, false, b.data, gradients.data, of_a);
        correlation.Backward(g, true, a.data, gradients.data, of_b);
      });
    } else {
      T* costs = context.Output<T>(0, g.costs_shape());
      backend.template Run<T>(
          [&](const auto& correlation) { correlation.Forward(g, a.data, b.data, costs); });
    }
  }

 private:
  CorrelationSettings settings_;
};

template <typename Backend>
void AddCorrelationCostKernels(Library& library) {
  FloatTypes::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    library.AddKernel<CorrelationKernel<Backend, T, false, false>>(
        "Addons>CorrelationCost", Backend::kDevice, {{"T", kDataType<T>}});
    library.AddKernel<CorrelationKernel<Backend, T, true, false>>(
        "Addons>CorrelationCostGrad", Backend::kDevice, {{"T", kDataType<T>}});
    library.AddKernel<CorrelationKernel<Backend, T, false, true>>(
        "Addons>CorrelationCostV2", Backend::kDevice, {{"T", kDataType<T>}});
    library.AddKernel<CorrelationKernel<Backend, T, true, true>>(
        "Addons>CorrelationCostV2Grad", Backend::kDevice, {{"T", kDataType<T>}});
  });
}

}  // namespace tfa
