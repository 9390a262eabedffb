// The kernels of either device.
#pragma once

#include "custom_ops/image/hsv_in_yiq/hsv_in_yiq_math.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename Backend, typename T, bool kBackward>
struct HsvKernel : Kernel {
  void Compute(Context& context) const override {
    const auto input = context.Input<T>(0);
    Require(input.shape.size() >= 3 && input.shape.back() == 3,
            kBackward ? "`gradients`" : "`images`",
            " must have rank 3 or more and 3 channels, got shape ", input.shape, ".");
    const auto matrix =
        HsvMatrix<Wide<T>>(context.Scalar<float>(1, "delta_h"), context.Scalar<float>(2, "scale_s"),
                           context.Scalar<float>(3, "scale_v"));
    T* output = context.Output<T>(0, input.shape, {0});
    const PixelStep<T> step{kBackward ? matrix.Transposed() : matrix, input.data, output};
    Backend{context}.template Run<T>(
        [&](const auto& hsv) { hsv.Transform(input.size() / 3, step); });
  }
};

template <typename Backend>
void AddHsvInYiqKernels(Library& library) {
  HsvTypes::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    const TypeConstraint t{"T", kDataType<T>};
    const std::vector<const char*> scalars = {"delta_h", "scale_s", "scale_v"};
    library.AddKernel<HsvKernel<Backend, T, false>>("Addons>AdjustHsvInYiq", Backend::kDevice, {t},
                                                    scalars);
    if constexpr (!std::is_integral_v<T>) {
      library.AddKernel<HsvKernel<Backend, T, true>>("Addons>AdjustHsvInYiqGrad", Backend::kDevice,
                                                     {t}, scalars);
    }
  });
}

}  // namespace tfa
