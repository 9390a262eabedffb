// The kernels of either device. A Backend has kDevice, and Forward, ForImages and ForPoints.
#pragma once

#include "custom_ops/image/resampler/sampling_geometry.h"
#include "custom_ops/runtime/kernel.h"

namespace tfa {

// The schemas admit no other values than those that are told apart here.
struct ResamplerOptions {
  static constexpr InputNames kNames{"data", "warp"};
  explicit ResamplerOptions(const Attributes&) {}

  Layout layout = Layout::kXy;
  Border border = Border::kConstant;
};

struct InterpolateOptions {
  static constexpr InputNames kNames{"grid", "points"};
  explicit InterpolateOptions(const Attributes& attributes) {
    const std::string text = attributes.Text("layout");
    layout = text == "xy" ? Layout::kXy : text == "ij" ? Layout::kIj : Layout::kFlow;
  }

  Layout layout;
  Border border = Border::kEdge;
};

template <typename Backend, typename Options, typename T, typename Q, bool kBackward>
class PointsKernel {
 public:
  explicit PointsKernel(const Attributes& attributes) : options_(attributes) {}

  void Compute(Context& context) const {
    const auto images = context.Input<T>(0);
    const auto points = context.Input<Q>(1);
    const Sampling s = SamplingAtPoints(images.shape, points.shape, options_.layout,
                                        options_.border, Options::kNames);
    Shape sampled = points.shape;
    sampled.back() = s.channels;
    if constexpr (kBackward) {
      const auto upstream = context.Input<T>(2);
      RequireShape(upstream.shape, sampled, "grad_output");
      T* for_images = context.Output<T>(0, images.shape);
      Q* for_points = context.Output<Q>(1, points.shape);
      Backend::ForPoints(context, s, images.data, points.data, upstream.data, for_points);
      Backend::ForImages(context, s, points.data, upstream.data, for_images);
    } else {
      Backend::Forward(context, s, images.data, points.data, Fill<T>{},
                       context.Output<T>(0, sampled));
    }
  }

 private:
  Options options_;
};

inline Shape ReadHeightAndWidth(const Context& context, int index, const char* name) {
  const auto sizes = context.Input<int32_t>(index);
  RequireShape(sizes.shape, {2}, name);
  return {sizes.data[0], sizes.data[1]};
}

template <typename Backend, typename T, typename Q, bool kBackward>
class TransformKernel {
 public:
  explicit TransformKernel(const Attributes& attributes)
      : nearest_(attributes.Text("interpolation") == "nearest") {
    const std::string mode = attributes.Text("fill_mode");
    border_ = mode == "constant"  ? Border::kConstant
              : mode == "nearest" ? Border::kEdge
              : mode == "reflect" ? Border::kReflect
                                  : Border::kWrap;
  }

  void Compute(Context& context) const {
    const auto given = context.Input<T>(0);
    const auto transforms = context.Input<Q>(1);
    RequireRank(given.shape, 4, kBackward ? "grad_output" : "images");
    const Shape size = ReadHeightAndWidth(context, 2, kBackward ? "image_shape" : "output_shape");
    const Shape result{given.shape[0], size[0], size[1], given.shape[3]};
    const Shape &images = kBackward ? result : given.shape,
                &sampled = kBackward ? given.shape : result;
    const Sampling s =
        SamplingByTransform(images, transforms.shape, {sampled[1], sampled[2]}, border_, nearest_);
    if constexpr (kBackward) {
      Backend::ForImages(context, s, transforms.data, given.data, context.Output<T>(0, result));
    } else {
      const auto fill = context.Input<T>(3);
      Require(fill.shape == Shape{1} || fill.shape == Shape{s.channels},
              "`fill_value` must have shape [1] or [", s.channels, "], got ", fill.shape, ".");
      Backend::Forward(context, s, given.data, transforms.data, Fill<T>{fill.data, fill.shape[0]},
                       context.Output<T>(0, result));
    }
  }

 private:
  bool nearest_;
  Border border_;
};

// Half precision cannot tell the pixels of a large image apart. Integer images take float32 too, so
// that a mask moves exactly as its picture does.
template <typename T>
using CoordinateFor = std::conditional_t<std::is_same_v<T, double>, double, float>;

template <typename Backend>
void RegisterSamplingKernels() {
  constexpr Device kDevice = Backend::kDevice;
  Types<Half, BFloat16, float, double, uint8_t, int32_t, int64_t>::ForEach([](auto tag) {
    using T = typename decltype(tag)::type;
    using P = CoordinateFor<T>;
    const TypeConstraint t{"T", kDataType<T>}, p{"P", kDataType<P>};
    RegisterKernel<TransformKernel<Backend, T, P, false>, kDevice>("Addons>ProjectiveTransform",
                                                                   {t, p}, {"output_shape"});
    RegisterKernel<PointsKernel<Backend, InterpolateOptions, T, P, false>, kDevice>(
        "Addons>InterpolateBilinear", {t, p});
    if constexpr (!std::is_integral_v<T>) {
      RegisterKernel<TransformKernel<Backend, T, P, true>, kDevice>(
          "Addons>ProjectiveTransformGrad", {t, p}, {"image_shape"});
      RegisterKernel<PointsKernel<Backend, InterpolateOptions, T, P, true>, kDevice>(
          "Addons>InterpolateBilinearGrad", {t, p});
      RegisterKernel<PointsKernel<Backend, ResamplerOptions, T, T, false>, kDevice>(
          "Addons>Resampler", {t});
      RegisterKernel<PointsKernel<Backend, ResamplerOptions, T, T, true>, kDevice>(
          "Addons>ResamplerGrad", {t});
    }
  });
}

}  // namespace tfa
