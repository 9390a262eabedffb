// The kernels of either device. Inputs 1 and 2 of each are the boxes and their images.
#pragma once

#include "custom_ops/image/roi_align/roi_align_math.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename W>
struct RoiInputs {
  RoiGeometry g;
  Boxes<W> boxes;
};

struct RoiKernel : Kernel {
  explicit RoiKernel(const Attributes& attributes)
      : options{attributes.Float("spatial_scale"), attributes.Int("sampling_ratio"),
                attributes.Bool("aligned")} {}

  template <typename W, typename Backend>
  RoiInputs<W> Read(const Backend& backend, const Shape& images, const Shape& output_size) const {
    Context& context = backend.context;
    const auto corners = context.Input<W>(1);
    const auto indices = context.Input<int32_t>(2);
    const RoiInputs<W> inputs{CheckRoi(images, corners.shape, indices.shape, output_size, options),
                              {corners.data, indices.data}};
    CheckBoxes(backend, inputs.g, inputs.boxes);
    return inputs;
  }

  RoiOptions options;
};

template <typename Backend, typename T>
struct RoiAlignKernel : RoiKernel {
  using RoiKernel::RoiKernel;

  void Compute(Context& context) const override {
    const Backend backend{context};
    const auto images = context.Input<T>(0);
    const auto in =
        Read<Wide<T>>(backend, images.shape, context.Sizes<int32_t>(3, "output_size", 1));
    T* output = context.Output<T>(0, in.g.crops_shape());
    if (in.g.channels == 0 || in.g.boxes == 0) return;
    backend.template Run<T>(
        [&](const auto& roi) { roi.Forward(in.g, images.data, in.boxes, output); });
  }
};

template <typename Backend, typename W>
struct RoiAlignGradientKernel : RoiKernel {
  using RoiKernel::RoiKernel;

  void Compute(Context& context) const override {
    const typename Backend::ForGradient backend{context};
    const auto gradients = context.Input<W>(3);
    RequireRank(gradients.shape, 4, "gradients");
    const auto in = Read<W>(backend, context.Sizes<int64_t>(0, "images_shape"),
                            {gradients.shape[1], gradients.shape[2]});
    RequireShape(gradients.shape, in.g.crops_shape(), "gradients");
    W* result = context.Output<W>(0, in.g.image_shape());
    const int64_t size = ElementCount(in.g.image_shape());
    if (in.g.channels == 0 || in.g.boxes == 0) return backend.Zero(result, size);
    backend.template Run<W>(
        [&](const auto& roi) { roi.Gradient(in.g, in.boxes, gradients.data, result); });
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
