// The kernels of either device.
#pragma once

#include "custom_ops/image/resampler/resampler_geometry.h"
#include "custom_ops/runtime/core/library.h"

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
class PointsKernel : public Kernel {
 public:
  explicit PointsKernel(const Attributes& attributes) : options_(attributes) {}

  void Compute(Context& context) const override {
    const Backend backend{context};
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
      backend.template Run<T, Q>([&](const auto& sampler) {
        sampler.ForPoints(s, images.data, points.data, upstream.data, for_points);
        sampler.ForImages(s, points.data, upstream.data, for_images);
      });
    } else {
      T* output = context.Output<T>(0, sampled);
      backend.template Run<T, Q>(
          [&](const auto& sampler) { sampler.Forward(s, images.data, points.data, {}, output); });
    }
  }

 private:
  Options options_;
};

inline Shape ReadHeightAndWidth(Context& context, int index, const char* name) {
  const Shape sizes = context.Sizes<int32_t>(index, name);
  RequireShape({int64_t(sizes.size())}, {2}, name);
  return sizes;
}

// Geometry is what the backend's algorithms take, made from a Sampling.
template <typename Backend, typename T, typename Q, bool kBackward, typename Geometry = Sampling>
class TransformKernel : public Kernel {
 public:
  explicit TransformKernel(const Attributes& attributes)
      : nearest_(attributes.Text("interpolation") == "nearest") {
    const std::string mode = attributes.Text("fill_mode");
    border_ = mode == "constant"  ? Border::kConstant
              : mode == "nearest" ? Border::kEdge
              : mode == "reflect" ? Border::kReflect
                                  : Border::kWrap;
  }

  void Compute(Context& context) const override {
    const Backend backend{context};
    const auto given = context.Input<T>(0);
    const auto transforms = context.Input<Q>(1);
    RequireRank(given.shape, 4, kBackward ? "grad_output" : "images");
    const Shape size = ReadHeightAndWidth(context, 2, kBackward ? "image_shape" : "output_shape");
    const Shape result{given.shape[0], size[0], size[1], given.shape[3]};
    const Shape &images = kBackward ? result : given.shape,
                &sampled = kBackward ? given.shape : result;
    const Geometry s(
        SamplingByTransform(images, transforms.shape, {sampled[1], sampled[2]}, border_, nearest_));
    T* output = context.Output<T>(0, result);
    if constexpr (kBackward) {
      backend.template Run<T, Q>(
          [&](const auto& sampler) { sampler.ForImages(s, transforms.data, given.data, output); });
    } else {
      const auto fill = context.Input<T>(3);
      Require(fill.shape == Shape{1} || fill.shape == Shape{s.channels},
              "`fill_value` must have shape [1] or [", s.channels, "], got ", fill.shape, ".");
      backend.template Run<T, Q>([&](const auto& sampler) {
        sampler.Forward(s, given.data, transforms.data, {fill.data, fill.shape[0]}, output);
      });
    }
  }

 private:
  bool nearest_;
  Border border_;
};

inline StaticShapes OnePixelPerPoint(const StaticShapes& inputs) {
  StaticShape shape = inputs[1];
  if (!shape || shape->size() < 2) return {std::nullopt};
  if (shape->front() == kUnknown) shape->front() = StaticSize(inputs[0], 0);
  shape->back() = StaticSize(inputs[0], -1);
  return {shape};
}

// The schemas that TransformKernel serves: `name`, and its gradient.
inline void AddTransformOps(Library& library, const std::string& name, const char* interpolation,
                            const char* pixels, const char* floats) {
  const char* coordinates = "P: {float, double}";
  const char* fill_mode = "fill_mode: {'constant', 'nearest', 'reflect', 'wrap'}";
  const auto of_another_size = [](const StaticShapes& inputs) -> StaticShapes {
    return {Shape{StaticSize(inputs[0], 0), kUnknown, kUnknown, StaticSize(inputs[0], 3)}};
  };
  library.AddOp({name,
                 {"images: T", "transforms: P", "output_shape: int32", "fill_value: T"},
                 {"output: T"},
                 {interpolation, fill_mode, pixels, coordinates},
                 of_another_size});
  library.AddOp({name + "Grad",
                 {"grad_output: T", "transforms: P", "image_shape: int32"},
                 {"grad_images: T"},
                 {interpolation, fill_mode, floats, coordinates},
                 of_another_size});
}

// Half precision cannot tell the pixels of a large image apart. Integer images take float32 too, so
// that a mask moves exactly as its picture does.
template <typename T>
using CoordinateFor = std::conditional_t<std::is_same_v<T, double>, double, float>;

template <typename Backend>
void AddResamplerKernels(Library& library) {
  Types<Half, BFloat16, float, double, uint8_t, int32_t, int64_t>::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    using P = CoordinateFor<T>;
    const TypeConstraint t{"T", kDataType<T>}, p{"P", kDataType<P>};
    library.AddKernel<TransformKernel<Backend, T, P, false>>(
        "Addons>ProjectiveTransform", Backend::kDevice, {t, p}, {"output_shape"});
    library.AddKernel<PointsKernel<Backend, InterpolateOptions, T, P, false>>(
        "Addons>InterpolateBilinear", Backend::kDevice, {t, p});
    if constexpr (!std::is_integral_v<T>) {
      library.AddKernel<TransformKernel<Backend, T, P, true>>(
          "Addons>ProjectiveTransformGrad", Backend::kDevice, {t, p}, {"image_shape"});
      library.AddKernel<PointsKernel<Backend, InterpolateOptions, T, P, true>>(
          "Addons>InterpolateBilinearGrad", Backend::kDevice, {t, p});
      library.AddKernel<PointsKernel<Backend, ResamplerOptions, T, T, false>>(
          "Addons>Resampler", Backend::kDevice, {t});
      library.AddKernel<PointsKernel<Backend, ResamplerOptions, T, T, true>>("Addons>ResamplerGrad",
                                                                             Backend::kDevice, {t});
    }
  });
}

}  // namespace tfa
