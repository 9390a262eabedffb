// The kernels of either device.
#pragma once

#include "custom_ops/image/separable_filter/separable_filter_geometry.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

// Input 0 is the images or their gradient, and input `constant` follows the weights.
template <typename Backend, typename T, bool kBackward>
void RunFilter(Context& context, const Tensor<const T>& input,
               const SeparableFilter<Wide<T>>& filter, int constant) {
  T* output = context.Output<T>(0, input.shape);
  Backend{context}.template Run<T>([&](const auto& on) {
    if constexpr (kBackward) {
      on.Backward(filter, input.data, output);
    } else {
      on.Forward(filter, context.Scalar<Wide<T>>(constant, "constant_values"), input.data, output);
    }
  });
}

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
    const Window window = CheckWindow(input.shape, kBackward ? "gradients" : "image",
                                      {vertical.size(), horizontal.size()}, padding_);
    RunFilter<Backend, T, kBackward>(context, input, {window, vertical.data, horizontal.data}, 3);
  }

 private:
  Padding padding_;
};

// Appends weights that sum to one.
template <typename W>
void AppendGaussian(int64_t taps, double sigma, std::vector<W>& weights) {
  Require(sigma >= 0, "`sigma` must be zero or more, got ", sigma, ".");
  const auto height = [=](int64_t tap) {
    // At 0.01 every weight but the middle one is zero already.
    const double distance = (tap - (taps - 1) / 2) / std::max(sigma, 0.01);
    return std::exp(-0.5 * distance * distance);
  };
  double total = 0;
  for (int64_t tap = 0; tap < taps; ++tap) total += height(tap);
  for (int64_t tap = 0; tap < taps; ++tap) weights.push_back(height(tap) / total);
}

template <typename Backend, typename T, bool kBackward>
class GaussianKernel : public Kernel {
 public:
  explicit GaussianKernel(const Attributes& attributes)
      : filter_shape_(attributes.Ints("filter_shape")),
        padding_(ParsePadding(attributes.Text("padding"))) {}

  void Compute(Context& context) const override {
    using W = Wide<T>;
    const auto input = context.Input<T>(0);
    const Window window =
        CheckWindow(input.shape, kBackward ? "gradients" : "image", filter_shape_, padding_);
    const auto sigma = context.HostInput<W>(1);
    const int64_t count = sigma.size();
    Require(count == 1 || count == 2, "`sigma` must be one number or two, got shape ", sigma.shape,
            ".");
    std::vector<W> weights;
    AppendGaussian(window.rows.taps, sigma.data[0], weights);
    AppendGaussian(window.columns.taps, sigma.data[count - 1], weights);
    const W* vertical = Backend{context}.Upload(weights);
    RunFilter<Backend, T, kBackward>(context, input,
                                     {window, vertical, vertical + window.rows.taps}, 2);
  }

 private:
  Shape filter_shape_;
  Padding padding_;
};

template <typename Backend>
void AddSeparableFilterKernels(Library& library) {
  Types<uint8_t, Half, BFloat16, float, double>::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    const TypeConstraint t{"T", kDataType<T>}, w{"W", kDataType<Wide<T>>};
    library.AddKernel<SeparableKernel<Backend, T, false>>(
        "Addons>SeparableFilter", Backend::kDevice, {t, w}, {"constant_values"});
    library.AddKernel<GaussianKernel<Backend, T, false>>(
        "Addons>SeparableFilterGaussian", Backend::kDevice, {t, w}, {"sigma", "constant_values"});
    if constexpr (!std::is_integral_v<T>) {
      library.AddKernel<GaussianKernel<Backend, T, true>>("Addons>SeparableFilterGaussianGrad",
                                                          Backend::kDevice, {t, w}, {"sigma"});
      library.AddKernel<SeparableKernel<Backend, T, true>>("Addons>SeparableFilterGrad",
                                                           Backend::kDevice, {t, w});
    }
  });
}

}  // namespace tfa
