// The kernels of either device.
#pragma once

#include "custom_ops/image/median_filter/median_filter_geometry.h"
#include "custom_ops/runtime/algorithms/deferred.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename Backend, typename T, bool kTaps>
class MedianKernel : public Kernel {
 public:
  explicit MedianKernel(const Attributes& attributes)
      : filter_shape_(attributes.Ints("filter_shape")),
        padding_(ParsePadding(attributes.Text("padding"))) {}

  void Compute(Context& context) const override {
    const auto images = context.Input<T>(0);
    // The taps serve the gradient, which does not wait.
    const Deferred<T> constant = kTaps ? Deferred<T>(context.DeviceScalar<T>(1, "constant_values"))
                                       : Deferred<T>(context.Scalar<T>(1, "constant_values"));
    const Window window = CheckMedianWindow(images.shape, filter_shape_, padding_);
    MedianOutputs<T> outputs;
    if constexpr (kTaps) {
      outputs.lower_taps = context.Output<int32_t>(0, images.shape);
      outputs.upper_taps = context.Output<int32_t>(1, images.shape);
    } else {
      outputs.medians = context.Output<T>(0, images.shape);
    }
    Backend{context}.template Run<T>(
        [&](const auto& median) { median.Select(window, constant, images.data, outputs); });
  }

 private:
  Shape filter_shape_;
  Padding padding_;
};

template <typename Backend>
void AddMedianFilterKernels(Library& library) {
  MedianTypes::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    const TypeConstraint t{"T", kDataType<T>};
    library.AddKernel<MedianKernel<Backend, T, false>>("Addons>MedianFilter", Backend::kDevice, {t},
                                                       {"constant_values"});
    if constexpr (!std::is_integral_v<T>) {
      library.AddKernel<MedianKernel<Backend, T, true>>("Addons>MedianFilterTaps", Backend::kDevice,
                                                        {t});
    }
  });
}

}  // namespace tfa
