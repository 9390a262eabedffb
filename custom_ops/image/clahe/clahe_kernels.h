// The kernels, which are for the CPU alone.
#pragma once

#include "custom_ops/image/clahe/clahe_cpu.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename Backend, typename T>
struct ClaheKernel : Kernel {
  Shape grid;

  explicit ClaheKernel(const Attributes& attributes) : grid(attributes.Ints("grid_shape")) {}

  void Compute(Context& context) const override {
    const auto images = context.Input<T>(0);
    const ClaheGeometry g =
        CheckClahe(images.shape, context.Scalar<double>(1, "clip_limit"), grid, kLevels<T>);
    T* output = context.Output<T>(0, images.shape);
    if (images.size() == 0) return;
    Backend{context}.template Run<T>(
        [&](const auto& clahe) { clahe.Equalize(g, images.data, output); });
  }
};

template <typename Backend>
void AddClaheKernels(Library& library) {
  Types<uint8_t, uint16_t>::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    library.AddKernel<ClaheKernel<Backend, T>>("Addons>Clahe", Backend::kDevice,
                                               {{"T", kDataType<T>}}, {"clip_limit"});
  });
}

}  // namespace tfa
