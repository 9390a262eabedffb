// The kernel of either device.
#pragma once

#include "custom_ops/image/distance_transform/distance_transform_math.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename Backend, typename T>
struct DistanceKernel : Kernel {
  void Compute(Context& context) const override {
    const auto images = context.Input<uint8_t>(0);
    const Planes planes = CheckPlanes(images.shape);
    T* distances = context.Output<T>(0, images.shape);
    Backend{context}.template Run<Wide<T>>([&](const auto& transform) {
      if constexpr (std::is_same_v<T, Wide<T>>) {
        transform.Forward(planes, images.data, distances);
      } else {
        float* wide = context.Scratch<float>(planes.size());
        transform.Forward(planes, images.data, wide);
        transform.Saturate(planes.size(), wide, distances);
      }
    });
  }
};

template <typename Backend>
void AddDistanceTransformKernels(Library& library) {
  FloatTypes::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    library.AddKernel<DistanceKernel<Backend, T>>("Addons>EuclideanDistanceTransform",
                                                  Backend::kDevice, {{"dtype", kDataType<T>}});
  });
}

}  // namespace tfa
