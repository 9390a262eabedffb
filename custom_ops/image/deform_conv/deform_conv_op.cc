#include "custom_ops/image/deform_conv/deform_conv_cpu.h"
#include "custom_ops/image/deform_conv/deform_conv_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {
namespace {

StaticShapes ColumnsShape(const StaticShapes& inputs) {
  Shape shape;
  for (const int axis : {0, 1, 2, 4, 5}) shape.push_back(StaticSize(inputs[1], axis));
  shape.push_back(StaticSize(inputs[0], 3));
  return {shape};
}

StaticShapes ProductShape(const StaticShapes& inputs) {
  return {Shape{StaticSize(inputs[1], 0), StaticSize(inputs[1], 1), StaticSize(inputs[1], 2),
                StaticSize(inputs[3], 3)}};
}

StaticShapes ProductGradientShapes(const StaticShapes& inputs) {
  return {ColumnsShape(inputs)[0], inputs[1], inputs[2], inputs[3]};
}

void DeclareProduct(Library& library) {
  const std::vector<const char*> attributes{"strides: list(int)", "dilations: list(int)",
                                            "padding: list(int)", "same_padding: bool",
                                            "T: {float, double}"};
  library.AddOp({"Addons>DeformableProduct",
                 {"images: T", "offsets: T", "mask: T", "kernel: T"},
                 {"product: T"},
                 attributes,
                 ProductShape});
  // DeformableColumnsGradImages takes the first output on to the images.
  library.AddOp(
      {"Addons>DeformableProductGrad",
       {"images: T", "offsets: T", "mask: T", "kernel: T", "gradients: T"},
       {"columns_gradient: T", "offsets_gradient: T", "mask_gradient: T", "kernel_gradient: T"},
       attributes,
       ProductGradientShapes});
  AddDeformProductKernels<CpuBackend<DeformProductCpu>>(library);
}

}  // namespace

void Declare(Library& library) {
  // P is double for double images, and float for any other.
  const std::vector<const char*> attributes{
      "strides: list(int)", "dilations: list(int)", "padding: list(int)",
      "same_padding: bool", "P: {float, double}",   "T: {half, bfloat16, float, double}"};
  const std::vector<const char*> with_gradients{"images: T", "offsets: P", "mask: P",
                                                "gradients: T"};
  library.AddOp({"Addons>DeformableColumns",
                 {"images: T", "offsets: P", "mask: P"},
                 {"columns: T"},
                 attributes,
                 ColumnsShape});
  library.AddOp({"Addons>DeformableColumnsGradImages",
                 with_gradients,
                 {"images_gradient: P"},
                 attributes,
                 LikeInputs<0>});
  library.AddOp({"Addons>DeformableColumnsGradOffsets",
                 with_gradients,
                 {"offsets_gradient: P", "mask_gradient: P"},
                 attributes,
                 LikeInputs<1, 2>});
  AddDeformConvKernels<CpuBackend<DeformConvCpu>>(library);
  DeclareProduct(library);
}

}  // namespace tfa
