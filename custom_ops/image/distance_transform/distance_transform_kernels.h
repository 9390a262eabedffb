// The kernels of either device.
#pragma once

#include "custom_ops/image/connected_components/connected_components_math.h"
#include "custom_ops/image/distance_transform/distance_transform_math.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename Backend, typename Out>
void Measure(Context& context, const Tensor<const uint8_t>& images, const Masks& masks,
             const std::vector<Metric>& on_host) {
  Out* distances = context.Output<Out>(0, images.shape);
  if (masks.size() == 0) return;
  const int64_t count = on_host.size();
  const Metrics metrics{Backend{context}.Upload(on_host.data(), count), count};
  Backend{context}.template Run<Wide<Out>>([&](const auto& transform) {
    if constexpr (std::is_same_v<Out, Wide<Out>>) {
      transform.Forward(masks, metrics, images.data, distances);
    } else {
      float* wide = context.Scratch<float>(masks.size());
      transform.Forward(masks, metrics, images.data, wide);
      transform.Saturate(masks.size(), wide, distances);
    }
  });
}

// Input 0 as bytes that are zero where it is.
template <typename Backend, typename T>
Tensor<const uint8_t> ReadMasks(Context& context) {
  const auto images = context.Input<T>(0);
  const auto* bits = reinterpret_cast<const BitsOf<T>*>(images.data);
  if constexpr (sizeof(T) == 1) {
    return {bits, images.shape};
  } else {
    uint8_t* flags = context.Scratch<uint8_t>(images.size());
    const NonzeroStep<BitsOf<T>> step{bits, EncodingOf<T>().magnitude, flags};
    Backend{context}.template Run<float>([&](const auto& on) { on.Flag(images.size(), step); });
    return {flags, images.shape};
  }
}

template <typename Backend, typename Out>
void MeasureWithSpacing(Context& context, const Tensor<const uint8_t>& images) {
  const Masks masks = CheckMasks(images.shape);
  const auto spacing = context.HostInput<Wide<Out>>(1);
  Measure<Backend, Out>(context, images, masks, CheckSpacing(masks, spacing.shape, spacing.data));
}

template <typename Backend, typename T, typename Out>
struct DistanceKernel : Kernel {
  void Compute(Context& context) const override {
    MeasureWithSpacing<Backend, Out>(context, ReadMasks<Backend, T>(context));
  }
};

template <typename Backend, typename Out>
struct StoredDistanceKernel : Kernel {
  void Compute(Context& context) const override {
    const auto images = context.Input<uint8_t>(0);
    Measure<Backend, Out>(context, images, CheckMasks(WithFourAxes(images.shape, "images")),
                          {Metric{1, 1, 1, kFarthest<Wide<Out>>}});
  }
};

template <typename Backend>
void AddDistanceTransformKernels(Library& library) {
  FloatTypes::ForEach([&](auto out) {
    using Out = typename decltype(out)::type;
    const TypeConstraint dtype{"dtype", kDataType<Out>}, wide{"W", kDataType<Wide<Out>>};
    library.AddKernel<StoredDistanceKernel<Backend, Out>>("Addons>EuclideanDistanceTransform",
                                                          Backend::kDevice, {dtype});
    MaskTypes::ForEach([&](auto tag) {
      using T = typename decltype(tag)::type;
      library.AddKernel<DistanceKernel<Backend, T, Out>>(
          "Addons>EuclideanDistanceTransformV2", Backend::kDevice,
          {dtype, {"T", kDataType<T>}, wide}, {"spacing"});
    });
  });
}

}  // namespace tfa
