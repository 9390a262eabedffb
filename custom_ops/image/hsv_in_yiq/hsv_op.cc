#include "custom_ops/image/hsv_in_yiq/hsv_cpu.h"
#include "custom_ops/image/hsv_in_yiq/hsv_kernels.h"
#include "custom_ops/runtime/schema.h"

namespace tfa {
namespace {

struct Cpu {
  static constexpr Device kDevice = Device::kCpu;

  template <typename T>
  static void Run(Context& context, int64_t pixels, const PixelStep<T>& step) {
    WithIsa(ActiveIsa(), [&](auto isa) { TransformPixels<isa>(context.threads(), pixels, step); });
  }
};

const OnLoad registration([] {
  RegisterOp<LikeInputs<0>>(
      {"Addons>AdjustHsvInYiq",
       {"images: T", "delta_h: float", "scale_s: float", "scale_v: float"},
       {"output: T"},
       {"T: {uint8, int8, int16, int32, int64, half, float, double, bfloat16}"}});
  RegisterOp<LikeInputs<0>>({"Addons>AdjustHsvInYiqGrad",
                             {"gradients: T", "delta_h: float", "scale_s: float", "scale_v: float"},
                             {"backprops: T"},
                             {"T: {half, bfloat16, float, double}"}});
  RegisterHsvKernels<Cpu>();
});

}  // namespace
}  // namespace tfa
