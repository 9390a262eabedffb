// The kernels of either device.
#pragma once

#include "custom_ops/image/grid_sample/grid_sample_geometry.h"
#include "custom_ops/image/resampler/resampler_kernels.h"

namespace tfa {

// The gradients are two ops, since a spatial transformer needs only the cheaper one, for the grid.
enum class GridPass { kForward, kForImages, kForGrid };

template <typename Backend, typename T, GridPass kPass>
class GridSampleKernel : public Kernel {
 public:
  // The schemas admit no other values than those that are told apart here.
  explicit GridSampleKernel(const Attributes& attributes) {
    const std::string padding = attributes.Text("padding_mode");
    options_.taps = TapsOf(attributes.Text("mode"));
    options_.border = padding == "zeros"    ? Border::kConstant
                      : padding == "border" ? Border::kEdge
                                            : Border::kReflect;
    options_.align_corners = attributes.Bool("align_corners");
  }

  void Compute(Context& context) const override {
    const auto images = context.Input<T>(0), grid = context.Input<T>(1);
    const Sampling s = SamplingAtGrid(images.shape, grid.shape, options_);
    Shape sampled = grid.shape;
    sampled.front() = s.batch, sampled.back() = s.channels;
    const T* upstream = nullptr;
    if constexpr (kPass != GridPass::kForward) {
      RequireShape(context.Input<T>(2).shape, sampled, "grad_output");
      upstream = context.Input<T>(2).data;
    }
    T* output = context.Output<T>(0, kPass == GridPass::kForward     ? sampled
                                     : kPass == GridPass::kForImages ? images.shape
                                                                     : grid.shape);
    Backend{context}.template Run<T, T>([&](const auto& sampler) {
      if (kPass == GridPass::kForward) sampler.Forward(s, images.data, grid.data, {}, output);
      if (kPass == GridPass::kForImages) sampler.ForImages(s, grid.data, upstream, output);
      if (kPass == GridPass::kForGrid)
        sampler.ForPoints(s, images.data, grid.data, upstream, output);
    });
  }

 private:
  GridOptions options_;
};

// A grid's batch of 1 serves any number of images.
inline StaticShapes OnePixelPerGridPoint(const StaticShapes& inputs) {
  StaticShapes open = inputs;
  if (open[1] && !open[1]->empty() && open[1]->front() == 1) open[1]->front() = kUnknown;
  return OnePixelPerPoint(open);
}

template <typename Backend>
void AddGridSampleKernels(Library& library) {
  Types<float, double, uint8_t>::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    using P = CoordinateFor<T>;
    constexpr Device kDevice = Backend::kDevice;
    const TypeConstraint t{"T", kDataType<T>}, p{"P", kDataType<P>};
    library.AddKernel<TransformKernel<Backend, T, P, false>>(
        "Addons>BicubicTransform", kDevice, {t, p}, {"transforms", "output_shape"});
    if constexpr (!std::is_integral_v<T>) {
      library.AddKernel<TransformKernel<Backend, T, P, true>>("Addons>BicubicTransformGrad",
                                                              kDevice, {t, p}, {"image_shape"});
      library.AddKernel<GridSampleKernel<Backend, T, GridPass::kForward>>("Addons>GridSample",
                                                                          kDevice, {t});
      library.AddKernel<GridSampleKernel<Backend, T, GridPass::kForImages>>(
          "Addons>GridSampleGradImages", kDevice, {t});
      library.AddKernel<GridSampleKernel<Backend, T, GridPass::kForGrid>>(
          "Addons>GridSampleGradGrid", kDevice, {t});
    }
  });
}

}  // namespace tfa
