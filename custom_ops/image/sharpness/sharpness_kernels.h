// The kernels of either device.
#pragma once

#include "custom_ops/image/sharpness/sharpness_math.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename Backend, typename T>
void ComputeSharpness(Context& context, double factor, bool backward) {
  const auto input = context.Input<T>(0);
  const ImageBatch g = CheckImageBatch(input.shape, backward ? "gradients" : "image");
  Require(std::abs(factor) <= std::numeric_limits<Wide<T>>::max(), "`factor` must be finite, got ",
          factor, ".");
  const SharpnessStep<T> step{g, static_cast<Wide<T>>(SharpnessGain(factor)), backward, input.data,
                              context.Output<T>(0, input.shape)};
  Backend{context}.template Run<T>([&](const auto& sharpness) { sharpness.Sharpen(step); });
}

template <typename Backend, typename T, typename Factor, bool kBackward>
struct SharpnessKernel : Kernel {
  void Compute(Context& context) const override {
    ComputeSharpness<Backend, T>(context, context.Scalar<Factor>(1, "factor"), kBackward);
  }
};

template <typename Backend, typename T, typename Factor>
void AddSharpnessKernelsOf(Library& library) {
  const std::vector<TypeConstraint> types = {{"T", kDataType<T>}, {"Tfactor", kDataType<Factor>}};
  library.AddKernel<SharpnessKernel<Backend, T, Factor, false>>(
      "Addons>Sharpness", Backend::kDevice, types, {"factor"});
  if constexpr (!std::is_integral_v<T>) {
    library.AddKernel<SharpnessKernel<Backend, T, Factor, true>>(
        "Addons>SharpnessGrad", Backend::kDevice, types, {"factor"});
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
