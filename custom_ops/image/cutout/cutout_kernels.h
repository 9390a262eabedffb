// The kernel of either device.
#pragma once

#include "custom_ops/image/cutout/cutout_math.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename Size>
Shape ReadMaskSize(Context& context) {
  const auto sizes = context.HostInput<Size>(1);
  Require(sizes.shape.size() <= 1, "`mask_size` must be one size or two, got shape ", sizes.shape,
          ".");
  return Shape(sizes.data, sizes.data + sizes.size());
}

template <typename Backend, typename T, typename Offset>
__attribute__((noinline)) void ComputeCutout(Context& context, const Shape& mask_size) {
  const auto images = context.Input<T>(0), paint = context.Input<T>(3);
  const auto offsets = context.Input<Offset>(2);
  const CutoutStep<T, Offset> step{CheckCutout(images.shape, mask_size, offsets.shape, paint.shape),
                                   offsets.data, paint.data, images.data,
                                   context.Output<T>(0, images.shape, {0})};
  Backend{context}.template Run<T, Offset>([&](const auto& cutout) { cutout.Cut(step); });
}

template <typename Backend, typename T, typename Size, typename Offset>
struct CutoutKernel : Kernel {
  void Compute(Context& context) const override {
    ComputeCutout<Backend, T, Offset>(context, ReadMaskSize<Size>(context));
  }
};

template <typename Backend, typename T, typename Size, typename... Offsets>
void AddCutoutKernelsOf(Library& library) {
  (library.AddKernel<CutoutKernel<Backend, T, Size, Offsets>>(
       "Addons>Cutout", Backend::kDevice,
       {{"T", kDataType<T>}, {"Tsize", kDataType<Size>}, {"Toffset", kDataType<Offsets>}},
       {"mask_size"}),
   ...);
}

template <typename Backend>
void AddCutoutKernels(Library& library) {
  CutoutTypes::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    AddCutoutKernelsOf<Backend, T, int32_t, int32_t, int64_t, float>(library);
    AddCutoutKernelsOf<Backend, T, int64_t, int32_t, int64_t, float>(library);
  });
}

}  // namespace tfa
