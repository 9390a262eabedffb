// The kernels of either device.
#pragma once

#include "custom_ops/image/separable_filter/separable_filter_geometry.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename Backend, typename T, bool kBackward>
class SeparableKernel : public Kernel {
 public:
  explicit SeparableKernel(const Attributes& attributes)
      : padding_(ParsePadding(attributes.Text("padding"))) {}

  void Compute(Context& context) const override {
    using W = Wide<T>;
    const auto input = context.Input<T>(0);
    const auto vertical = context.Input<W>(1), horizontal = context.Input<W>(2);
    RequireRank(vertical.shape, 1, "vertical");
    RequireRank(horizontal.shape, 1, "horizontal");
    const Window window = CheckWindow(input.shape, kBackward ? "gradients" : "images",
                                      {vertical.size(), horizontal.size()}, padding_);
    const SeparableFilter<W> filter{window, vertical.data, horizontal.data};
    T* output = context.Output<T>(0, input.shape);
    Backend{context}.template Run<T>([&](const auto& on) {
      if constexpr (kBackward) {
        on.Backward(filter, input.data, output);
      } else {
        const W constant = context.Scalar<W>(3, "constant_values");
        on.Forward(filter, constant, input.data, output);
      }
    });
  }

 private:
  Padding padding_;
};

template <typename Backend>
void AddSeparableFilterKernels(Library& library) {
  Types<uint8_t, Half, BFloat16, float, double>::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    const TypeConstraint t{"T", kDataType<T>}, w{"W", kDataType<Wide<T>>};
    library.AddKernel<SeparableKernel<Backend, T, false>>(
        "Addons>SeparableFilter", Backend::kDevice, {t, w}, {"constant_values"});
    if constexpr (!std::is_integral_v<T>) {
      library.AddKernel<SeparableKernel<Backend, T, true>>("Addons>SeparableFilterGrad",
                                                           Backend::kDevice, {t, w});
    }
  });
}

}  // namespace tfa
