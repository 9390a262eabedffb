// The kernels of either device. Inputs 1 and 2 of each are the boxes and their images.
#pragma once

#include "custom_ops/image/crop_and_resize/crop_and_resize_math.h"
#include "custom_ops/runtime/algorithms/deferred.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename W>
struct CropInputs {
  CropGeometry g;
  Boxes<W> boxes;
};

template <typename W, typename Backend>
CropInputs<W> ReadCrop(const Backend& backend, const Shape& image, const Shape& crop_size,
                       bool nearest, CropNames names = {}) {
  Context& context = backend.context;
  const auto corners = context.Input<W>(1);
  const auto images = context.Input<int32_t>(2);
  const CropInputs<W> inputs{
      CheckCrop(image, corners.shape, images.shape, crop_size, nearest, names),
      {corners.data, images.data}};
  CheckBoxes(backend, inputs.g, inputs.boxes);
  return inputs;
}

// For the gradient kernels, which take the size of the crops from `gradients`.
template <typename W, typename Backend>
CropInputs<W> ReadCropOfGradients(const Backend& backend, const Shape& image,
                                  const Shape& gradients, bool nearest, CropNames names = {}) {
  RequireRank(gradients, 4, "gradients");
  const auto inputs = ReadCrop<W>(backend, image, {gradients[1], gradients[2]}, nearest, names);
  RequireShape(gradients, inputs.g.crops_shape(), "gradients");
  return inputs;
}

struct CropMethod : Kernel {
  explicit CropMethod(const Attributes& attributes)
      : nearest(attributes.Text("method") == "nearest") {}

  bool nearest;
};

template <typename Backend, typename T, typename W = Wide<T>>
struct CropKernel : CropMethod {
  using CropMethod::CropMethod;

  void Compute(Context& context) const override {
    const Backend backend{context};
    const auto image = context.Input<T>(0);
    const auto in =
        ReadCrop<W>(backend, image.shape, context.Sizes<int32_t>(3, "crop_size", 1), nearest);
    const Deferred<W> fill(context.DeviceScalar<W>(4, "extrapolation_value"));
    W* crops = context.Output<W>(0, in.g.crops_shape());
    if (in.g.channels == 0) return;
    backend.template Run<T>(
        [&](const auto& crop) { crop.Forward(in.g, image.data, in.boxes, fill, crops); });
  }
};

template <typename Backend, typename W>
struct ImageGradientKernel : CropMethod {
  using CropMethod::CropMethod;

  void Compute(Context& context) const override {
    const typename Backend::ForGradient backend{context};
    const auto gradients = context.Input<W>(3);
    const auto in = ReadCropOfGradients<W>(backend, context.Sizes<int64_t>(0, "image_shape"),
                                           gradients.shape, nearest);
    W* result = context.Output<W>(0, in.g.image_shape());
    if (in.g.channels == 0) return;
    backend.template Run<W>(
        [&](const auto& crop) { crop.ImageGradient(in.g, in.boxes, gradients.data, result); });
    backend.SpoilIfBad(result, ElementCount(in.g.image_shape()));
  }
};

template <typename Backend, typename T, typename W = Wide<T>>
struct BoxesGradientKernel : CropMethod {
  using CropMethod::CropMethod;

  void Compute(Context& context) const override {
    const typename Backend::ForGradient backend{context};
    const auto image = context.Input<T>(0);
    const auto gradients = context.Input<W>(3);
    const auto in = ReadCropOfGradients<W>(backend, image.shape, gradients.shape, nearest);
    W* result = context.Output<W>(0, {in.g.boxes, 4});
    if (nearest || in.g.channels == 0) {
      backend.Zero(result, 4 * in.g.boxes);
    } else {
      backend.template Run<T>([&](const auto& crop) {
        crop.BoxesGradient(in.g, image.data, in.boxes, gradients.data, result);
      });
    }
    backend.SpoilIfBad(result, 4 * in.g.boxes);
  }
};

inline StaticShapes CropsShape(const StaticShapes& inputs) {
  return {Shape{StaticSize(inputs[1], 0), kUnknown, kUnknown, StaticSize(inputs[0], 3)}};
}

inline StaticShapes ImageShape(const StaticShapes& inputs) {
  return {Shape{kUnknown, kUnknown, kUnknown, StaticSize(inputs[3], 3)}};
}

template <typename Backend>
void AddCropAndResizeKernels(Library& library) {
  Types<uint8_t, Half, BFloat16, float, double>::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    const TypeConstraint image{"T", kDataType<T>}, wide{"Tboxes", kDataType<Wide<T>>};
    library.AddKernel<CropKernel<Backend, T>>("Addons>CropAndResize", Backend::kDevice,
                                              {image, wide}, {"crop_size"});
    library.AddKernel<BoxesGradientKernel<Backend, T>>("Addons>CropAndResizeGradBoxes",
                                                       Backend::kDevice, {image, wide});
    if constexpr (std::is_same_v<T, Wide<T>>) {
      library.AddKernel<ImageGradientKernel<Backend, T>>("Addons>CropAndResizeGradImage",
                                                         Backend::kDevice, {wide}, {"image_shape"});
    }
  });
}

}  // namespace tfa
