// The columns times a kernel of one group, without ever holding all the columns. A GPU has no such
// op: its matrix units make TensorFlow's own product the faster way.
#pragma once

#include "custom_ops/image/deform_conv/deform_conv_kernels.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <typename T>
struct ProductInputs {
  const T* images;
  Deformation<const T> by;
  const T* kernel;  // [taps, channels, filters]
  int64_t filters;
};

template <typename T>
struct ProductGradients {
  T* columns;
  Deformation<T> by;
  T* kernel;
};

// There must be a filter.
template <Isa kIsa, typename T>
struct DeformProductCpu {
  Threads threads;

  void Forward(const DeformGeometry& g, const ProductInputs<T>& in, T* product) const;
  void Backward(const DeformGeometry& g, const ProductInputs<T>& in, const T* upstream,
                const ProductGradients<T>& of) const;
};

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
