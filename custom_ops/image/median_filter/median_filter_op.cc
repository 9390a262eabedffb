#include "custom_ops/image/median_filter/median_filter.h"
#include "custom_ops/runtime/kernel.h"
#include "custom_ops/runtime/schema.h"

namespace tfa {
namespace {

template <typename T, bool kTaps>
class MedianKernel {
 public:
  explicit MedianKernel(const Attributes& attributes)
      : filter_shape_(attributes.Ints("filter_shape")),
        padding_(ParsePadding(attributes.Text("padding"))) {}

  void Compute(Context& context) const {
    const auto images = context.Input<T>(0);
    const T constant = context.Scalar<T>(1, "constant_values");
    const Window window = CheckMedianWindow(images.shape, filter_shape_, padding_);
    MedianOutputs<T> outputs;
    if constexpr (kTaps) {
      outputs.lower_taps = context.Output<int32_t>(0, images.shape);
      outputs.upper_taps = context.Output<int32_t>(1, images.shape);
    } else {
      outputs.medians = context.Output<T>(0, images.shape);
    }
    WithIsa(ActiveIsa(), [&](auto isa) {
      MedianLoops<isa, T>::Run(context.threads(), window, constant, images.data, outputs);
    });
  }

 private:
  Shape filter_shape_;
  Padding padding_;
};

template <typename T>
using ValuesKernel = MedianKernel<T, false>;
template <typename T>
using TapsKernel = MedianKernel<T, true>;

const OnLoad registration([] {
  RegisterOp<LikeInputs<0>>({"Addons>MedianFilter",
                             {"images: T", "constant_values: T"},
                             {"filtered: T"},
                             {"filter_shape: list(int)", kPaddingAttribute,
                              "T: {uint8, int32, int64, half, bfloat16, float, double}"}});
  RegisterKernels<ValuesKernel>("Addons>MedianFilter", MedianTypes{});
  // Says where the gradient goes.
  RegisterOp<LikeInputs<0, 0>>(
      {"Addons>MedianFilterTaps",
       {"images: T", "constant_values: T"},
       {"lower: int32", "upper: int32"},
       {"filter_shape: list(int)", kPaddingAttribute, "T: {half, bfloat16, float, double}"}});
  RegisterKernels<TapsKernel>("Addons>MedianFilterTaps", FloatTypes{});
});

}  // namespace
}  // namespace tfa
