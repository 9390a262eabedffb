// The kernels of either device. A Backend has kDevice, and Run(context, pixels, step).
#pragma once

#include "custom_ops/image/hsv_in_yiq/hsv_math.h"
#include "custom_ops/runtime/kernel.h"

namespace tfa {

template <typename Backend, typename T, bool kBackward>
struct HsvKernel {
  explicit HsvKernel(const Attributes&) {}

  void Compute(Context& context) const {
    const auto input = context.Input<T>(0);
    Require(input.shape.size() >= 3 && input.shape.back() == 3,
            kBackward ? "`gradients`" : "`images`",
            " must have rank 3 or more and 3 channels, got shape ", input.shape, ".");
    const auto matrix =
        HsvMatrix<Wide<T>>(context.Scalar<float>(1, "delta_h"), context.Scalar<float>(2, "scale_s"),
                           context.Scalar<float>(3, "scale_v"));
    T* output = context.Output<T>(0, input.shape, {0});
    Backend::Run(context, input.size() / 3,
                 PixelStep<T>{kBackward ? matrix.Transposed() : matrix, input.data, output});
  }
};

template <typename Backend, bool kBackward, typename... Ts>
void RegisterHsvKernels(const char* op, Types<Ts...>) {
  (RegisterKernel<HsvKernel<Backend, Ts, kBackward>, Backend::kDevice>(
       op, {{"T", kDataType<Ts>}}, {"delta_h", "scale_s", "scale_v"}),
   ...);
}

template <typename Backend>
void RegisterHsvKernels() {
  RegisterHsvKernels<Backend, false>("Addons>AdjustHsvInYiq", HsvTypes{});
  RegisterHsvKernels<Backend, true>("Addons>AdjustHsvInYiqGrad", FloatTypes{});
}

}  // namespace tfa
