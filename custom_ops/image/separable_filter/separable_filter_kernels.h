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

// The weights of one axis, which sum to one: first the vertical ones, then the horizontal. A bad
// sigma makes them NaN.
template <typename W>
struct GaussianStep {
  int64_t rows, columns;
  const W *vertical_sigma, *horizontal_sigma;
  W* weights;

  TFA_HOST_DEVICE void operator()(int64_t axis) const {
    const int64_t taps = axis == 0 ? rows : columns;
    const double sigma = axis == 0 ? *vertical_sigma : *horizontal_sigma;
    const auto height = [=](int64_t tap) {
      // At 0.01 every weight but the middle one is zero already.
      const double distance = (tap - (taps - 1) / 2) / std::max(sigma, 0.01);
      return std::exp(-0.5 * distance * distance);
    };
    double total = sigma >= 0 ? 0 : NAN;
    for (int64_t tap = 0; tap < taps; ++tap) total += height(tap);
    for (int64_t tap = 0; tap < taps; ++tap) weights[axis * rows + tap] = height(tap) / total;
  }
};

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
    // A GPU does not wait for sigma in a gradient.
    constexpr bool kOnHost = !kBackward || Backend::kDevice == Device::kCpu;
    const auto sigma = kOnHost ? context.HostInput<W>(1) : context.Input<W>(1);
    const int64_t count = sigma.size();
    Require(count == 1 || count == 2, "`sigma` must be one number or two, got shape ", sigma.shape,
            ".");
    const int64_t taps = window.rows.taps + window.columns.taps;
    std::vector<W> on_host(kOnHost ? taps : 0);
    const GaussianStep<W> step{window.rows.taps, window.columns.taps, sigma.data,
                               sigma.data + count - 1,
                               kOnHost ? on_host.data() : context.Scratch<W>(taps)};
    const W* vertical = step.weights;
    if constexpr (kOnHost) {
      for (int64_t i = 0; i < count; ++i)
        Require(sigma.data[i] >= 0, "`sigma` must be zero or more, got ", sigma.data[i], ".");
      for (const int axis : {0, 1}) step(axis);
      vertical = Backend{context}.Upload(on_host.data(), taps);
    } else {
      Backend{context}.ForEach(2, step);
    }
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
                                                          Backend::kDevice, {t, w});
      library.AddKernel<SeparableKernel<Backend, T, true>>("Addons>SeparableFilterGrad",
                                                           Backend::kDevice, {t, w});
    }
  });
}

}  // namespace tfa
