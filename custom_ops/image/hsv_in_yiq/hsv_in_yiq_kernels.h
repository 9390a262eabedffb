// The kernels of either device.
#pragma once

#include "custom_ops/image/hsv_in_yiq/hsv_in_yiq_math.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

struct HsvAdjustments {
  float hue, saturation, value;
};

inline float FiniteScalar(Context& context, int index, const char* name) {
  const float value = context.Scalar<float>(index, name);
  Require(std::isfinite(value), "`", name, "` must be finite, got ", value, ".");
  return value;
}

inline HsvAdjustments GivenAdjustments(Context& context) {
  return {FiniteScalar(context, 1, "delta_hue"), FiniteScalar(context, 2, "scale_saturation"),
          FiniteScalar(context, 3, "scale_value")};
}

// Spreads three draws in [0, 1) over the ranges of `random_hsv_in_yiq`.
inline HsvAdjustments DrawnAdjustments(Context& context) {
  const auto draws = context.HostInput<float>(1);
  RequireShape(draws.shape, {3}, "draws");
  const auto non_negative = [&](int index, const char* name) {
    const float value = FiniteScalar(context, index, name);
    Require(value >= 0, "`", name, "` must be zero or more, got ", value, ".");
    return value;
  };
  const auto between = [&](float draw, int index, const char* lower, const char* upper) {
    const float least = non_negative(index, lower), most = FiniteScalar(context, index + 1, upper);
    Require(least <= most, "`", lower, "` must not exceed `", upper, "`; got ", least, " and ",
            most, ".");
    return least + (most - least) * draw;
  };
  return {non_negative(2, "max_delta_hue") * (2 * draws.data[0] - 1),
          between(draws.data[1], 3, "lower_saturation", "upper_saturation"),
          between(draws.data[2], 5, "lower_value", "upper_value")};
}

template <typename T>
Tensor<const T> ReadPixels(Context& context, const char* name) {
  const auto input = context.Input<T>(0);
  Require(input.shape.size() >= 3 && input.shape.back() == 3, "`", name,
          "` must have rank 3 or more and 3 channels, got shape ", input.shape, ".");
  return input;
}

template <typename Backend, typename T, HsvAdjustments kRead(Context&)>
struct HsvKernel : Kernel {
  void Compute(Context& context) const override {
    const auto input = ReadPixels<T>(context, "image");
    const HsvAdjustments by = kRead(context);
    const auto matrix = HsvMatrix<Wide<T>>(by.hue, by.saturation, by.value);
    T* output = context.Output<T>(0, input.shape, {0});
    const PixelStep<T> step{matrix, input.data, output};
    Backend{context}.template Run<T>(
        [&](const auto& hsv) { hsv.Transform(input.size() / 3, step); });
  }
};

template <typename Backend, typename T>
struct HsvGradientKernel : Kernel {
  void Compute(Context& context) const override {
    const auto input = ReadPixels<T>(context, "gradients");
    // A GPU does not wait to check them, and gives NaN.
    if (Backend::kDevice == Device::kCpu) GivenAdjustments(context);
    const MakeStepBack<T> make{context.DeviceScalar<float>(1, "delta_hue"),
                               context.DeviceScalar<float>(2, "scale_saturation"),
                               context.DeviceScalar<float>(3, "scale_value"), input.data,
                               context.Output<T>(0, input.shape, {0})};
    Backend{context}.template Run<T>(
        [&](const auto& hsv) { hsv.TransformBack(input.size() / 3, make); });
  }
};

template <typename Backend>
void AddHsvInYiqKernels(Library& library) {
  HsvTypes::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    const TypeConstraint t{"T", kDataType<T>};
    const std::vector<const char*> scalars = {"delta_h", "scale_s", "scale_v"};
    library.AddKernel<HsvKernel<Backend, T, GivenAdjustments>>("Addons>AdjustHsvInYiq",
                                                               Backend::kDevice, {t}, scalars);
    library.AddKernel<HsvKernel<Backend, T, DrawnAdjustments>>(
        "Addons>RandomHsvInYiq", Backend::kDevice, {t},
        {"draws", "max_delta_hue", "lower_saturation", "upper_saturation", "lower_value",
         "upper_value"});
    if constexpr (!std::is_integral_v<T>) {
      library.AddKernel<HsvGradientKernel<Backend, T>>("Addons>AdjustHsvInYiqGrad",
                                                       Backend::kDevice, {t});
    }
  });
}

}  // namespace tfa
