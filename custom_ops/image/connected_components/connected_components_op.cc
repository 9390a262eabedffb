#include "custom_ops/image/connected_components/connected_components.h"
#include "custom_ops/runtime/kernel.h"
#include "custom_ops/runtime/schema.h"
#include "custom_ops/runtime/tf_internals.h"

namespace tfa {
namespace {

template <typename T>
using BitsOf =
    std::conditional_t<sizeof(T) == 1, uint8_t,
                       std::conditional_t<sizeof(T) == 2, uint16_t,
                                          std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

template <typename T>
Compare Comparison(const Grid& grid, const T* pixels) {
  using Bits = BitsOf<T>;
  Encoding<Bits> encoding;
  if constexpr (!std::is_integral_v<T>) {
    encoding.magnitude >>= 1;
    encoding.infinity = BitCast<Bits>(Narrow<T>(INFINITY));
  }
  return WithIsa(ActiveIsa(), [&](auto isa) {
    return CompareNumbers<isa>(grid, encoding, reinterpret_cast<const Bits*>(pixels));
  });
}

Compare Comparison(const Grid& grid, const String* pixels) {
  return [=](int64_t first) {
    return CompareOneByOne(
        grid, first, [=](int64_t i) { return !View(pixels[i]).empty(); },
        [=](int64_t i, int64_t j) { return View(pixels[i]) == View(pixels[j]); });
  };
}

template <typename T, typename Label>
struct ComponentsKernel {
  explicit ComponentsKernel(const Attributes&) {}

  void Compute(Context& context) const {
    const auto image = context.Input<T>(0);
    const Grid grid = CheckGrid(image.shape);
    Label* labels = context.Output<Label>(0, image.shape);
    const Compare compare = Comparison(grid, image.data);
    WithIsa(ActiveIsa(),
            [&](auto isa) { LabelComponents<isa>(context.threads(), grid, compare, labels); });
  }
};

void RegisterSchema(const char* op, const char* output) {
  RegisterOp<LikeInputs<0>>({op,
                             {"image: dtype"},
                             {output},
                             {"dtype: {int64, int32, uint16, int16, uint8, int8, half, float, "
                              "bfloat16, double, bool, string}"}});
}

template <typename Label>
void Register(const char* op, const char* output) {
  RegisterSchema(op, output);
  Types<int64_t, int32_t, uint16_t, int16_t, uint8_t, int8_t, Half, float, BFloat16, double, bool,
        String>::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    RegisterKernel<ComponentsKernel<T, Label>>(op, {{"dtype", kDataType<T>}});
  });
}

const OnLoad registration([] {
  Register<int32_t>("Addons>ConnectedComponents", "components: int32");
  // For the SavedModels of 0.23, which renumber these labels themselves.
  Register<int64_t>("Addons>ImageConnectedComponents", "components: int64");
});

}  // namespace
}  // namespace tfa
