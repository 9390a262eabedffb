// The kernel of either device.
#pragma once

#include "custom_ops/image/blend/blend_geometry.h"
#include "custom_ops/image/blend/blend_math.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename Backend, typename T>
struct BlendKernel : Kernel {
  void Compute(Context& context) const override {
    const auto first = context.Input<T>(0), second = context.Input<T>(1);
    const auto factor = context.Input<float>(2);
    const Shape shape = BlendedShape(first.shape, second.shape, factor.shape);
    const BlendStep<T> step{{first.data, Broadcast(first.shape, shape, "image1")},
                            {second.data, Broadcast(second.shape, shape, "image2")},
                            {factor.data, Broadcast(factor.shape, shape, "factor")},
                            context.Output<float>(0, shape)};
    Backend{context}.template Run<T>(
        [&](const auto& blend) { blend.Blend(ElementCount(shape), step); });
  }
};

template <typename Backend>
void AddBlendKernels(Library& library) {
  BlendTypes::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    library.AddKernel<BlendKernel<Backend, T>>("Addons>Blend", Backend::kDevice,
                                               {{"T", kDataType<T>}});
  });
}

}  // namespace tfa
