// The kernels of either device. Each takes the images, offsets and mask first.
#pragma once

#include "custom_ops/image/deform_conv/deform_conv_cpu.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

inline WindowSettings ReadWindow(const Attributes& attributes) {
  return {attributes.Ints("strides"), attributes.Ints("dilations"), attributes.Ints("padding"),
          attributes.Bool("same_padding")};
}

enum class DeformResult { kColumns, kImagesGradient, kOffsetsGradient };

template <typename Backend, typename T, DeformResult kResult, typename W = Wide<T>>
struct DeformKernel : Kernel {
  explicit DeformKernel(const Attributes& attributes) : settings(ReadWindow(attributes)) {}

  void Compute(Context& context) const override {
    const auto images = context.Input<T>(0);
    const auto offsets = context.Input<W>(1), mask = context.Input<W>(2);
    const DeformGeometry g = CheckDeform(images.shape, offsets.shape, mask.shape, settings);
    const Deformation<const W> by{offsets.data, mask.data};
    const Backend backend{context};
    const auto run = [&](const auto& work) {
      if (g.samples() > 0) backend.template Run<T>(work);
    };
    if constexpr (kResult == DeformResult::kColumns) {
      T* columns = context.Output<T>(0, g.columns_shape());
      run([&](const auto& deform) { deform.Columns(g, images.data, by, columns); });
    } else {
      const auto upstream = context.Input<T>(3);
      RequireShape(upstream.shape, g.columns_shape(), "gradients");
      if constexpr (kResult == DeformResult::kImagesGradient) {
        // With pixels, there are samples too.
        W* gradient = context.Output<W>(0, images.shape);
        if (images.size() == 0) return;
        run([&](const auto& deform) { deform.ImagesGradient(g, by, upstream.data, gradient); });
      } else {
        const Deformation<W> gradient{context.Output<W>(0, offsets.shape),
                                      context.Output<W>(1, mask.shape)};
        run([&](const auto& deform) {
          deform.OffsetsGradient(g, images.data, by, upstream.data, gradient);
        });
      }
    }
  }

  WindowSettings settings;
};

template <typename Backend>
void AddDeformConvKernels(Library& library) {
  FloatTypes::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    const std::vector<TypeConstraint> types{{"T", kDataType<T>}, {"P", kDataType<Wide<T>>}};
    library.AddKernel<DeformKernel<Backend, T, DeformResult::kColumns>>("Addons>DeformableColumns",
                                                                        Backend::kDevice, types);
    library.AddKernel<DeformKernel<Backend, T, DeformResult::kImagesGradient>>(
        "Addons>DeformableColumnsGradImages", Backend::kDevice, types);
    library.AddKernel<DeformKernel<Backend, T, DeformResult::kOffsetsGradient>>(
        "Addons>DeformableColumnsGradOffsets", Backend::kDevice, types);
  });
}

// For the CPU alone.
template <typename Backend, typename T, bool kBackward>
struct DeformProductKernel : Kernel {
  explicit DeformProductKernel(const Attributes& attributes) : settings(ReadWindow(attributes)) {}

  void Compute(Context& context) const override {
    const auto images = context.Input<T>(0), offsets = context.Input<T>(1);
    const auto mask = context.Input<T>(2), kernel = context.Input<T>(3);
    const DeformGeometry g = CheckDeform(images.shape, offsets.shape, mask.shape, settings);
    RequireRank(kernel.shape, 4, "kernel");
    const int64_t filters = kernel.shape[3];
    RequireShape(kernel.shape, {g.y.taps, g.x.taps, g.channels, filters}, "kernel");
    Require(filters > 0, "`kernel` must have a filter, got shape ", kernel.shape, ".");
    const ProductInputs<T> in{images.data, {offsets.data, mask.data}, kernel.data, filters};
    const Shape shape{g.batch, g.y.outputs, g.x.outputs, filters};
    if constexpr (kBackward) {
      const auto upstream = context.Input<T>(4);
      RequireShape(upstream.shape, shape, "gradients");
      const ProductGradients<T> of{
          context.Output<T>(0, g.columns_shape()),
          {context.Output<T>(1, offsets.shape), context.Output<T>(2, mask.shape)},
          context.Output<T>(3, kernel.shape)};
      Backend{context}.template Run<T>(
          [&](const auto& on) { on.Backward(g, in, upstream.data, of); });
    } else {
      T* product = context.Output<T>(0, shape);
      Backend{context}.template Run<T>([&](const auto& on) { on.Forward(g, in, product); });
    }
  }

  WindowSettings settings;
};

template <typename Backend>
void AddDeformProductKernels(Library& library) {
  Types<float, double>::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    library.AddKernel<DeformProductKernel<Backend, T, false>>(
        "Addons>DeformableProduct", Backend::kDevice, {{"T", kDataType<T>}});
    library.AddKernel<DeformProductKernel<Backend, T, true>>(
        "Addons>DeformableProductGrad", Backend::kDevice, {{"T", kDataType<T>}});
  });
}

}  // namespace tfa
