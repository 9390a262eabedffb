#include "custom_ops/image/separable_filter/separable_filter.h"
#include "custom_ops/runtime/kernel.h"
#include "custom_ops/runtime/schema.h"

namespace tfa {
namespace {

template <typename T, bool kBackward>
class SeparableKernel {
 public:
  explicit SeparableKernel(const Attributes& attributes)
      : padding_(ParsePadding(attributes.Text("padding"))) {}

  void Compute(Context& context) const {
    using W = Wide<T>;
    const auto input = context.Input<T>(0);
    const auto vertical = context.Input<W>(1), horizontal = context.Input<W>(2);
    RequireRank(vertical.shape, 1, "vertical");
    RequireRank(horizontal.shape, 1, "horizontal");
    const Window window = CheckWindow(input.shape, kBackward ? "gradients" : "images",
                                      {vertical.size(), horizontal.size()}, padding_);
    const SeparableFilter<W> filter{window, vertical.data, horizontal.data};
    T* output = context.Output<T>(0, input.shape);
    WithIsa(ActiveIsa(), [&](auto isa) {
      if constexpr (kBackward) {
        SeparableLoops<isa, T>::Backward(context.threads(), filter, input.data, output);
      } else {
        const W constant = context.Scalar<W>(3, "constant_values");
        SeparableLoops<isa, T>::Forward(context.threads(), filter, constant, input.data, output);
      }
    });
  }

 private:
  Padding padding_;
};

template <bool kBackward, typename... Ts>
void Register(const char* op, Types<Ts...>) {
  (RegisterKernel<SeparableKernel<Ts, kBackward>>(
       op, {{"T", kDataType<Ts>}, {"W", kDataType<Wide<Ts>>}}),
   ...);
}

// W is the type that T is computed in: double for double, and otherwise float.
const OnLoad registration([] {
  RegisterOp<LikeInputs<0>>(
      {"Addons>SeparableFilter",
       {"images: T", "vertical: W", "horizontal: W", "constant_values: W"},
       {"filtered: T"},
       {kPaddingAttribute, "T: {uint8, half, bfloat16, float, double}", "W: {float, double}"}});
  RegisterOp<LikeInputs<0>>(
      {"Addons>SeparableFilterGrad",
       {"gradients: T", "vertical: W", "horizontal: W"},
       {"backprops: T"},
       {kPaddingAttribute, "T: {half, bfloat16, float, double}", "W: {float, double}"}});
  Register<false>("Addons>SeparableFilter", Types<uint8_t, Half, BFloat16, float, double>{});
  Register<true>("Addons>SeparableFilterGrad", FloatTypes{});
});

}  // namespace
}  // namespace tfa
