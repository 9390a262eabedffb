// The kernels of either device.
#pragma once

#include "custom_ops/image/sharpness/sharpness_math.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename T, typename Factor>
double ReadFactor(Context& context) {
  const double factor = context.Scalar<Factor>(1, "factor");
  Require(IsFiniteFactor<T>(factor), "`factor` must be finite, got ", factor, ".");
  return factor;
}

template <typename Backend, typename T, typename Factor>
struct SharpnessKernel : Kernel {
  void Compute(Context& context) const override {
    const auto input = context.Input<T>(0);
    const ImageBatch g = CheckImageBatch(input.shape, "image");
    const Wide<T> gain = SharpnessGain(ReadFactor<T, Factor>(context));
    const SharpnessStep<T> step{g, gain, false, input.data, context.Output<T>(0, input.shape)};
    Backend{context}.template Run<T>([&](const auto& sharpness) { sharpness.Sharpen(step); });
  }
};

template <typename Backend, typename T, typename Factor>
struct SharpnessGradientKernel : Kernel {
  void Compute(Context& context) const override {
    const auto input = context.Input<T>(0);
    // A GPU does not wait to check it, and gives NaN.
    if (Backend::kDevice == Device::kCpu) ReadFactor<T, Factor>(context);
    const MakeSharpnessStepBack<T, Factor> make{CheckImageBatch(input.shape, "gradients"),
                                                context.DeviceScalar<Factor>(1, "factor"),
                                                input.data, context.Output<T>(0, input.shape)};
    Backend{context}.template Run<T>([&](const auto& sharpness) { sharpness.SharpenBack(make); });
  }
};

template <typename Backend, typename T, typename Factor>
void AddSharpnessKernelsOf(Library& library) {
  const std::vector<TypeConstraint> types = {{"T", kDataType<T>}, {"Tfactor", kDataType<Factor>}};
  library.AddKernel<SharpnessKernel<Backend, T, Factor>>("Addons>Sharpness", Backend::kDevice,
                                                         types, {"factor"});
  if constexpr (!std::is_integral_v<T>) {
    library.AddKernel<SharpnessGradientKernel<Backend, T, Factor>>("Addons>SharpnessGrad",
                                                                   Backend::kDevice, types);
  }
}

template <typename Backend>
void AddSharpnessKernels(Library& library) {
  SharpnessTypes::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    AddSharpnessKernelsOf<Backend, T, float>(library);
    AddSharpnessKernelsOf<Backend, T, double>(library);
  });
}

}  // namespace tfa
