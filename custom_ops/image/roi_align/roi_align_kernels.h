// The kernels of either device. Inputs 1 and 2 of each are the boxes and their images.
#pragma once

#include "custom_ops/image/crop_and_resize/crop_and_resize_kernels.h"
#include "custom_ops/image/roi_align/roi_align_math.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

constexpr CropNames kRoiNames{"images", "output_size"};

struct RoiKernel : Kernel {
  explicit RoiKernel(const Attributes& attributes)
      : options{attributes.Float("spatial_scale"), attributes.Int("sampling_ratio"),
                attributes.Bool("aligned")} {}

  RoiOptions options;
};

template <typename Backend, typename T>
struct RoiAlignKernel : RoiKernel {
  using RoiKernel::RoiKernel;

  void Compute(Context& context) const override {
    const Backend backend{context};
    const auto images = context.Input<T>(0);
    const Shape size = context.Sizes<int32_t>(3, "output_size", 1);
    const auto in = ReadCrop<Wide<T>>(backend, images.shape, size, /*nearest=*/false, kRoiNames);
    const RoiGeometry g = CheckRoi(in.g, options);
    T* output = context.Output<T>(0, g.crops_shape());
    if (g.channels == 0 || g.boxes == 0) return;
    backend.template Run<T>(
        [&](const auto& roi) { roi.Forward(g, images.data, in.boxes, output); });
  }
};

template <typename Backend, typename W>
struct RoiAlignGradientKernel : RoiKernel {
  using RoiKernel::RoiKernel;

  void Compute(Context& context) const override {
    const typename Backend::ForGradient backend{context};
    const auto gradients = context.Input<W>(3);
    const auto in = ReadCropOfGradients<W>(backend, context.Sizes<int64_t>(0, "images_shape"),
                                           gradients.shape, /*nearest=*/false, kRoiNames);
    const RoiGeometry g = CheckRoi(in.g, options);
    W* result = context.Output<W>(0, g.image_shape());
    const int64_t size = ElementCount(g.image_shape());
    if (g.channels == 0 || g.boxes == 0) return backend.Zero(result, size);
    backend.template Run<W>(
        [&](const auto& roi) { roi.Gradient(g, in.boxes, gradients.data, result); });
    backend.SpoilIfBad(result, size);
  }
};

template <typename Backend>
void AddRoiAlignKernels(Library& library) {
  FloatTypes::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    const TypeConstraint images{"T", kDataType<T>}, wide{"Tboxes", kDataType<Wide<T>>};
    library.AddKernel<RoiAlignKernel<Backend, T>>("Addons>RoiAlign", Backend::kDevice,
                                                  {images, wide}, {"output_size"});
    if constexpr (std::is_same_v<T, Wide<T>>) {
      library.AddKernel<RoiAlignGradientKernel<Backend, T>>(
          "Addons>RoiAlignGradImages", Backend::kDevice, {wide}, {"images_shape"});
    }
  });
}

}  // namespace tfa
