#include "custom_ops/image/resampler/sampling_cpu.h"
#include "custom_ops/image/resampler/sampling_kernels.h"
#include "custom_ops/runtime/schema.h"

namespace tfa {
namespace {

struct Cpu {
  static constexpr Device kDevice = Device::kCpu;

  template <typename T, typename Q>
  static void Forward(Context& context, const Sampling& s, const T* images, const Q* coordinates,
                      Fill<T> fill, T* output) {
    WithIsa(ActiveIsa(), [&](auto isa) {
      SamplingLoops<isa, T, Q>::Forward(context.threads(), s, images, coordinates, fill, output);
    });
  }

  template <typename T, typename Q>
  static void ForImages(Context& context, const Sampling& s, const Q* coordinates,
                        const T* upstream, T* gradient) {
    WithIsa(ActiveIsa(), [&](auto isa) {
      SamplingGradientLoops<isa, T, Q>::ForImages(context.threads(), s, coordinates, upstream,
                                                  gradient);
    });
  }

  template <typename T, typename Q>
  static void ForPoints(Context& context, const Sampling& s, const T* images, const Q* coordinates,
                        const T* upstream, Q* gradient) {
    WithIsa(ActiveIsa(), [&](auto isa) {
      SamplingGradientLoops<isa, T, Q>::ForPoints(context.threads(), s, images, coordinates,
                                                  upstream, gradient);
    });
  }
};

StaticShapes OnePixelPerPoint(const StaticShapes& inputs) {
  StaticShape shape = inputs[1];
  if (!shape || shape->size() < 2) return {std::nullopt};
  if (shape->front() == kUnknown) shape->front() = StaticSize(inputs[0], 0);
  shape->back() = StaticSize(inputs[0], 3);
  return {shape};
}

StaticShapes OfAnotherSize(const StaticShapes& inputs) {
  return {Shape{StaticSize(inputs[0], 0), kUnknown, kUnknown, StaticSize(inputs[0], 3)}};
}

const OnLoad registration([] {
  const char* floats = "T: {bfloat16, half, float, double}";
  const char* pixels = "T: {bfloat16, half, float, double, uint8, int32, int64}";
  const char* coordinates = "P: {float, double}";
  const char* layout = "layout: {'xy', 'ij', 'flow'}";
  const char* interpolation = "interpolation: {'nearest', 'bilinear'}";
  const char* fill_mode = "fill_mode: {'constant', 'nearest', 'reflect', 'wrap'}";

  RegisterOp<OnePixelPerPoint>(
      {"Addons>Resampler", {"data: T", "warp: T"}, {"output: T"}, {floats}});
  RegisterOp<LikeInputs<0, 1>>({"Addons>ResamplerGrad",
                                {"data: T", "warp: T", "grad_output: T"},
                                {"grad_data: T", "grad_warp: T"},
                                {floats}});
  RegisterOp<OnePixelPerPoint>({"Addons>InterpolateBilinear",
                                {"grid: T", "points: P"},
                                {"output: T"},
                                {layout, pixels, coordinates}});
  RegisterOp<LikeInputs<0, 1>>({"Addons>InterpolateBilinearGrad",
                                {"grid: T", "points: P", "grad_output: T"},
                                {"grad_grid: T", "grad_points: P"},
                                {layout, floats, coordinates}});
  RegisterOp<OfAnotherSize>({"Addons>ProjectiveTransform",
                             {"images: T", "transforms: P", "output_shape: int32", "fill_value: T"},
                             {"output: T"},
                             {interpolation, fill_mode, pixels, coordinates}});
  RegisterOp<OfAnotherSize>({"Addons>ProjectiveTransformGrad",
                             {"grad_output: T", "transforms: P", "image_shape: int32"},
                             {"grad_images: T"},
                             {interpolation, fill_mode, floats, coordinates}});
  RegisterSamplingKernels<Cpu>();
});

}  // namespace
}  // namespace tfa
