#include "custom_ops/layers/correlation_cost/correlation_cost_cpu.h"
#include "custom_ops/layers/correlation_cost/correlation_cost_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {
namespace {

StaticShapes CostsShape(const StaticShapes& inputs) {
  return {Shape{StaticSize(inputs[0], 0), kUnknown, kUnknown, kUnknown}};
}

}  // namespace

void Declare(Library& library) {
  // The types and the order of the attributes are 0.23's. Only floats have kernels.
  const char* type =
      "T: {float, double, int32, uint8, int16, int8, int64, bfloat16, uint16, half, uint32, "
      "uint64}";
  std::vector<const char*> attributes = {"kernel_size: int",
                                         "max_displacement: int",
                                         "stride_1: int",
                                         "stride_2: int",
                                         "pad: int",
                                         "data_format: {'NHWC', 'NCHW'} = 'NHWC'",
                                         type};
  library.AddOp({"Addons>CorrelationCost",
                 {"input_a: T", "input_b: T"},
                 {"output: T"},
                 attributes,
                 CostsShape});
  attributes.pop_back();
  attributes.insert(attributes.begin(), type);
  library.AddOp({"Addons>CorrelationCostGrad",
                 {"orig_input_a: T", "orig_input_b: T", "top_diff: T"},
                 {"bottom_diff_a: T", "bottom_diff_b: T"},
                 attributes,
                 LikeInputs<0, 1>});

  // These give the costs in the layout of the inputs.
  attributes.front() = "T: {half, bfloat16, float, double}";
  attributes.push_back("pad_by_strides: bool = false");
  library.AddOp({"Addons>CorrelationCostV2",
                 {"input_a: T", "input_b: T"},
                 {"output: T"},
                 attributes,
                 CostsShape});
  library.AddOp({"Addons>CorrelationCostV2Grad",
                 {"input_a: T", "input_b: T", "top_diff: T"},
                 {"of_a: T", "of_b: T"},
                 attributes,
                 LikeInputs<0, 1>});
  AddCorrelationCostKernels<CpuBackend<CorrelationCostCpu>>(library);
}

}  // namespace tfa
