// The kernels, which are for the CPU alone.
#pragma once

#include "custom_ops/image/connected_components/connected_components_cpu.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename T>
using BitsOf =
    std::conditional_t<sizeof(T) == 1, uint8_t,
                       std::conditional_t<sizeof(T) == 2, uint16_t,
                                          std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

template <typename Loops, typename T>
Compare Comparison(const Context&, const Loops& loops, const Grid& grid, const T* pixels) {
  using Bits = BitsOf<T>;
  Encoding<Bits> encoding;
  if constexpr (!std::is_integral_v<T>) {
    encoding.magnitude >>= 1;
    encoding.infinity = BitCast<Bits>(Narrow<T>(INFINITY));
  }
  return loops.CompareNumbers(grid, encoding, reinterpret_cast<const Bits*>(pixels));
}

template <typename Loops>
Compare Comparison(const Context& context, const Loops&, const Grid& grid, const String* pixels) {
  return [=, &context](int64_t first) {
    const auto text = [&](int64_t i) { return context.View(pixels[i]); };
    return CompareOneByOne(
        grid, first, [&](int64_t i) { return !text(i).empty(); },
        [&](int64_t i, int64_t j) { return text(i) == text(j); });
  };
}

template <typename Backend, typename T, typename Label>
struct ComponentsKernel : Kernel {
  void Compute(Context& context) const override {
    const auto image = context.Input<T>(0);
    const Grid grid = CheckGrid(image.shape);
    Label* labels = context.Output<Label>(0, image.shape);
    Backend{context}.Run([&](const auto& loops) {
      loops.Number(grid, Comparison(context, loops, grid, image.data), labels);
    });
  }
};

template <typename Backend>
void AddConnectedComponentsKernels(Library& library) {
  Types<int64_t, int32_t, uint16_t, int16_t, uint8_t, int8_t, Half, float, BFloat16, double, bool,
        String>::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    const TypeConstraint t{"dtype", kDataType<T>};
    library.AddKernel<ComponentsKernel<Backend, T, int32_t>>("Addons>ConnectedComponents",
                                                             Backend::kDevice, {t});
    library.AddKernel<ComponentsKernel<Backend, T, int64_t>>("Addons>ImageConnectedComponents",
                                                             Backend::kDevice, {t});
  });
}

}  // namespace tfa
