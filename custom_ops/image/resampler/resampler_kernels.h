// The kernels of either device.
#pragma once

#include "custom_ops/image/resampler/resampler_math.h"
#include "custom_ops/runtime/algorithms/broadcast.h"
#include "custom_ops/runtime/algorithms/search.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

// The schemas admit no other values than those that are told apart here.
inline int TapsOf(const std::string& mode) {
  return mode == "nearest" ? 1 : mode == "bilinear" ? 2 : 4;
}

struct ResamplerOptions {
  static constexpr bool kBroadcasts = false;
  explicit ResamplerOptions(const Attributes&) {}

  InputNames names{"data", "warp"};
  Layout layout = Layout::kXy;
  Border border = Border::kConstant;
};

struct InterpolateOptions {
  static constexpr bool kBroadcasts = true;
  explicit InterpolateOptions(const Attributes& attributes) {
    const std::string text = attributes.Text("layout");
    layout = text == "xy" ? Layout::kXy : text == "ij" ? Layout::kIj : Layout::kFlow;
    if (layout == Layout::kFlow) names = {"image", "flow"};
  }

  InputNames names{"grid", "query_points"};
  Layout layout;
  Border border = Border::kEdge;
};

// One coordinate of the points at their full size.
template <typename Q>
struct RepeatStep {
  Broadcast broadcast;
  const Q* from;
  Q* to;

  TFA_HOST_DEVICE void operator()(int64_t i) const { to[i] = from[broadcast.Source(i)]; }
};

template <typename Backend, typename Q>
const Q* AtFullSize(const Backend& backend, const Tensor<const Q>& points, const Shape& full) {
  if (points.shape == full) return points.data;
  Q* repeated = backend.context.template Scratch<Q>(ElementCount(full));
  backend.ForEach(ElementCount(full),
                  RepeatStep<Q>{{points.shape, full, "points"}, points.data, repeated});
  return repeated;
}

// Only the forward pass broadcasts.
template <typename Backend, typename Options, typename T, typename Q, bool kBackward>
class PointsKernel : public Kernel {
 public:
  explicit PointsKernel(const Attributes& attributes) : options_(attributes) {}

  void Compute(Context& context) const override {
    const Backend backend{context};
    const auto images = context.Input<T>(0);
    const auto points = context.Input<Q>(1);
    const Shape full =
        Options::kBroadcasts && !kBackward
            ? BroadcastPoints(images.shape, points.shape, options_.layout, options_.names)
            : points.shape;
    const Sampling s =
        SamplingAtPoints(images.shape, full, options_.layout, options_.border, options_.names);
    Shape sampled = full;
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
      if (s.output_size() == 0) return;
      const Q* coordinates = AtFullSize(backend, points, full);
      backend.template Run<T, Q>(
          [&](const auto& sampler) { sampler.Forward(s, images.data, coordinates, {}, output); });
    }
  }

 private:
  Options options_;
};

// The shape of images of rank 2 to 4 with the sides that input 2 holds. None keeps their own.
inline Shape WithOtherSides(Context& context, Shape images, const char* name) {
  const Shape sides = context.Sizes<int32_t>(2, name, images.size() == 4);
  if (sides.empty()) return images;
  RequireShape({int64_t(sides.size())}, {2}, name);
  Require(sides[0] >= 0 && sides[1] >= 0, "`", name, "` must not be negative, got ", sides, ".");
  std::copy_n(sides.begin(), 2, images.begin() + (images.size() == 4));
  return images;
}

template <typename Backend, typename T, typename Q, bool kBackward>
class TransformKernel : public Kernel {
 public:
  explicit TransformKernel(const Attributes& attributes)
      : motion_(MotionCalled(attributes.Text("motion"))),
        taps_(TapsOf(attributes.Text("interpolation"))) {
    const std::string mode = attributes.Text("fill_mode");
    const bool unblended = taps_ == 2 && !attributes.Bool("blend_seam");
    border_ = mode == "constant"  ? Border::kConstant
              : mode == "nearest" ? Border::kEdge
              : mode == "reflect" ? Border::kReflect
              : unblended         ? Border::kWrapUnblended
                                  : Border::kWrap;
  }

  void Compute(Context& context) const override {
    const std::conditional_t<kBackward, typename Backend::ForGradient, Backend> backend{context};
    const auto given = context.Input<T>(0);
    const Shape from = WithFourAxes(given.shape, kBackward ? "grad_output" : motion_.names.images);
    const Shape result =
        WithOtherSides(context, given.shape, kBackward ? "image_shape" : "output_shape");
    const Shape to = WithFourAxes(result, "output");
    const Shape &images = kBackward ? to : from, &sampled = kBackward ? from : to;
    // A constant that the host checks costs no wait, and a gradient may not wait for any other.
    const auto moves = kBackward ? context.Input<Q>(1) : context.HostInput<Q>(1);
    const int64_t count = CountTransforms(motion_, moves.shape);
    const auto bad = kBackward ? backend.Find(moves.data, moves.size(), IsNotFinite{})
                               : FindOnHost(moves.data, moves.size(), IsNotFinite{});
    if (bad)
      Fail(Code::kInvalidArgument, "`", motion_.names.points, "` must be finite, got ", bad->value,
           ".");
    const Sampling s =
        SamplingByTransform(images, count, {sampled[1], sampled[2]}, border_, taps_, motion_.names);
    if (Backend::kDevice == Device::kCpu && !kBackward && result != given.shape) {
      Require(Catch([&] { RequireFitsInMemory(result, sizeof(T)); }).code == Code::kOk,
              "`output_shape` asks for more than this machine's memory, with shape ", result, ".");
    }
    T* output = context.Output<T>(0, result);
    const Q* transforms = moves.data;
    if constexpr (!kBackward) transforms = backend.Upload(moves.data, moves.size());
    // The device makes them in both passes, so that those agree to the bit.
    if (motion_.kind != Motion::kMatrix) {
      Q* matrices = context.Scratch<Q>(8 * count);
      backend.ForEach(count, MatrixStep<Q>{motion_, images[1], images[2], transforms, matrices});
      transforms = matrices;
    }
    if constexpr (kBackward) {
      backend.template Run<T, Q>(
          [&](const auto& sampler) { sampler.ForImages(s, transforms, given.data, output); });
      backend.SpoilIfBad(output, ElementCount(result));
    } else {
      const auto fill = context.Input<T>(3);
      Require(fill.size() == 1 || fill.size() == s.channels, "`", motion_.fill_name,
              "` must hold one value or one for each channel, got shape ", fill.shape, ".");
      backend.template Run<T, Q>([&](const auto& sampler) {
        sampler.Forward(s, given.data, transforms, {fill.data, fill.size()}, output);
      });
    }
  }

 private:
  Motion motion_;
  int taps_;
  Border border_;
};

inline StaticShapes OnePixelPerPoint(const StaticShapes& inputs) {
  StaticShape shape = inputs[1];
  if (!shape || shape->size() < 2) return {std::nullopt};
  if (shape->front() == kUnknown) shape->front() = StaticSize(inputs[0], 0);
  shape->back() = StaticSize(inputs[0], -1);
  return {shape};
}

// The same for points that may broadcast.
inline StaticShapes OnePixelPerBroadcastPoint(const StaticShapes& inputs) {
  StaticShapes open = inputs;
  if (open[1]) std::replace(open[1]->begin(), open[1]->end(), int64_t{1}, kUnknown);
  return OnePixelPerPoint(open);
}

// The schemas that TransformKernel serves: `name`, and its gradient.
inline void AddTransformOps(Library& library, const std::string& name, const char* interpolation,
                            const char* pixels, const char* floats) {
  const char* coordinates = "P: {float, double}";
  const char* fill_mode = "fill_mode: {'constant', 'nearest', 'reflect', 'wrap'}";
  // The public function, which says what `transforms` holds.
  const char* motion =
      "motion: {'transform', 'rotate', 'translate', 'translate_xy', 'shear_x', 'shear_y'} = "
      "'transform'";
  const char* seam = "blend_seam: bool = false";
  const auto of_another_size = [](const StaticShapes& inputs) -> StaticShapes {
    StaticShape shape = inputs[0];
    if (shape && shape->size() >= 2 && inputs[2] != Shape{0})
      std::fill_n(shape->begin() + (shape->size() == 4), 2, kUnknown);
    return {shape};
  };
  library.AddOp({name,
                 {"images: T", "transforms: P", "output_shape: int32", "fill_value: T"},
                 {"output: T"},
                 {interpolation, fill_mode, motion, seam, pixels, coordinates},
                 of_another_size});
  library.AddOp({name + "Grad",
                 {"grad_output: T", "transforms: P", "image_shape: int32"},
                 {"grad_images: T"},
                 {interpolation, fill_mode, motion, seam, floats, coordinates},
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
        "Addons>ProjectiveTransform", Backend::kDevice, {t, p}, {"transforms", "output_shape"});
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
