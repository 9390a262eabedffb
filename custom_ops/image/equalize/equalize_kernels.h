// The kernels, which are for the CPU alone.
#pragma once

#include "custom_ops/image/equalize/equalize_cpu.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename T, typename Bins>
struct EqualizeKernel : Kernel {
  void Compute(Context& context) const override {
    const auto image = context.Input<T>(0);
    const auto range = context.Input<double>(2);
    const ImageBatch g = CheckImageBatch(image.shape, "image");
    RequireRank(range.shape, 1, "value_range");
    const Levels levels =
        CheckLevels<T>(context.Scalar<Bins>(1, "bins"), {range.data, range.data + range.size()});
    Equalize(context.threads(), g, levels, image.data, context.Output<T>(0, image.shape, {0}));
  }
};

template <typename T, typename... Bins>
void AddEqualizeKernelsOf(Library& library) {
  (library.AddKernel<EqualizeKernel<T, Bins>>("Addons>Equalize", Device::kCpu,
                                              {{"T", kDataType<T>}, {"Tbins", kDataType<Bins>}}),
   ...);
}

inline void AddEqualizeKernels(Library& library) {
  Types<uint8_t, uint16_t, int32_t, Half, BFloat16, float, double>::ForEach([&](auto tag) {
    AddEqualizeKernelsOf<typename decltype(tag)::type, int32_t, int64_t>(library);
  });
}

}  // namespace tfa
