// The kernels of either device.
#pragma once

#include "custom_ops/losses/soft_dtw/soft_dtw_math.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename T, typename Backend>
DtwInputs<T> ReadDtwInputs(Context& context, const Backend& backend) {
  const auto x = context.Input<T>(0), y = context.Input<T>(1);
  const Wide<T>* gamma = context.DeviceScalar<Wide<T>>(4, "gamma");
  return {CheckDtwBatch(backend, x.shape, y.shape, context.Input<int32_t>(2),
                        context.Input<int32_t>(3), gamma),
          x.data, y.data, gamma};
}

template <typename Backend, typename T>
struct SoftDtwKernel : Kernel {
  void Compute(Context& context) const override {
    using W = Wide<T>;
    const Backend backend{context};
    const DtwInputs<T> inputs = ReadDtwInputs<T>(context, backend);
    const DtwBatch& batch = inputs.batch;
    if (Backend::kDevice == Device::kCpu)
      RequireFitsInMemory(batch.borders_shape(), sizeof(double));
    W* losses = context.Output<W>(0, {batch.size});
    double* borders = context.Output<double>(1, batch.borders_shape());
    backend.Zero(borders, batch.tiles() * batch.border_size());
    backend.template Run<T>([&](const auto& dtw) { dtw.Forward(inputs, borders); });
    backend.ForEach(batch.size, DtwLossStep<W>{batch, borders, losses});
  }
};

template <typename T>
struct NarrowSumStep {
  const Wide<T>* sums;
  T* results;

  TFA_HOST_DEVICE void operator()(int64_t i) const { results[i] = Narrow<T>(sums[i]); }
};

template <typename Backend, typename T>
struct SoftDtwGradKernel : Kernel {
  void Compute(Context& context) const override {
    using W = Wide<T>;
    const typename Backend::ForGradient backend{context};
    const DtwInputs<T> inputs = ReadDtwInputs<T>(context, backend);
    const DtwBatch& batch = inputs.batch;
    const auto borders = context.Input<double>(5);
    const auto d_losses = context.Input<W>(6);
    RequireShape(borders.shape, batch.borders_shape(), "borders");
    RequireShape(d_losses.shape, {batch.size}, "gradients");

    T* results[2];
    W* sums[2];
    int64_t sizes[2];
    for (int k = 0; k < 2; ++k) {
      const Shape shape = context.Input<T>(k).shape;
      results[k] = context.Output<T>(k, shape), sizes[k] = ElementCount(shape);
      if constexpr (std::is_same_v<T, W>) {
        sums[k] = results[k];
      } else {
        sums[k] = context.Scratch<W>(sizes[k]);
      }
      backend.Zero(sums[k], sizes[k]);
    }
    const DtwInflows<W> inflows{batch, context.Scratch<W>(DtwInflows<W>::SizeFor(batch))};
    backend.Zero(inflows.data, inflows.SizeFor(batch));
    backend.template Run<T>([&](const auto& dtw) {
      dtw.Backward(inputs, {borders.data, d_losses.data, inflows, sums[0], sums[1]});
    });
    for (int k = 0; k < 2; ++k) {
      if constexpr (!std::is_same_v<T, W>)
        backend.ForEach(sizes[k], NarrowSumStep<T>{sums[k], results[k]});
      backend.SpoilIfBad(results[k], sizes[k]);
    }
  }
};

template <typename Backend>
void AddSoftDtwKernels(Library& library) {
  FloatTypes::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    const std::vector<TypeConstraint> types{{"T", kDataType<T>}, {"W", kDataType<Wide<T>>}};
    library.AddKernel<SoftDtwKernel<Backend, T>>("Addons>SoftDtw", Backend::kDevice, types);
    library.AddKernel<SoftDtwGradKernel<Backend, T>>("Addons>SoftDtwGrad", Backend::kDevice, types);
  });
}

}  // namespace tfa
