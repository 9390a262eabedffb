#include "custom_ops/image/resampler/resampler_cpu.h"
#include "custom_ops/image/resampler/resampler_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {
namespace {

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

}  // namespace

void Declare(Library& library) {
  const char* floats = "T: {bfloat16, half, float, double}";
  const char* pixels = "T: {bfloat16, half, float, double, uint8, int32, int64}";
  const char* coordinates = "P: {float, double}";
  const char* layout = "layout: {'xy', 'ij', 'flow'}";
  const char* interpolation = "interpolation: {'nearest', 'bilinear'}";
  const char* fill_mode = "fill_mode: {'constant', 'nearest', 'reflect', 'wrap'}";

  library.AddOp(
      {"Addons>Resampler", {"data: T", "warp: T"}, {"output: T"}, {floats}, OnePixelPerPoint});
  library.AddOp({"Addons>ResamplerGrad",
                 {"data: T", "warp: T", "grad_output: T"},
                 {"grad_data: T", "grad_warp: T"},
                 {floats},
                 LikeInputs<0, 1>});
  library.AddOp({"Addons>InterpolateBilinear",
                 {"grid: T", "points: P"},
                 {"output: T"},
                 {layout, pixels, coordinates},
                 OnePixelPerPoint});
  library.AddOp({"Addons>InterpolateBilinearGrad",
                 {"grid: T", "points: P", "grad_output: T"},
                 {"grad_grid: T", "grad_points: P"},
                 {layout, floats, coordinates},
                 LikeInputs<0, 1>});
  library.AddOp({"Addons>ProjectiveTransform",
                 {"images: T", "transforms: P", "output_shape: int32", "fill_value: T"},
                 {"output: T"},
                 {interpolation, fill_mode, pixels, coordinates},
                 OfAnotherSize});
  library.AddOp({"Addons>ProjectiveTransformGrad",
                 {"grad_output: T", "transforms: P", "image_shape: int32"},
                 {"grad_images: T"},
                 {interpolation, fill_mode, floats, coordinates},
                 OfAnotherSize});
  AddResamplerKernels<CpuBackend<ResamplerCpu>>(library);
}

}  // namespace tfa
