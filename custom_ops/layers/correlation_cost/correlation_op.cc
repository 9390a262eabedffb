#include "custom_ops/layers/correlation_cost/correlation_cpu.h"
#include "custom_ops/layers/correlation_cost/correlation_kernels.h"
#include "custom_ops/runtime/schema.h"

namespace tfa {
namespace {

StaticShapes CostsShape(const StaticShapes& inputs) {
  return {Shape{StaticSize(inputs[0], 0), kUnknown, kUnknown, kUnknown}};
}

const OnLoad registration([] {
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
  RegisterOp<CostsShape>(
      {"Addons>CorrelationCost", {"input_a: T", "input_b: T"}, {"output: T"}, attributes});
  attributes.pop_back();
  attributes.insert(attributes.begin(), type);
  RegisterOp<LikeInputs<0, 1>>({"Addons>CorrelationCostGrad",
                                {"orig_input_a: T", "orig_input_b: T", "top_diff: T"},
                                {"bottom_diff_a: T", "bottom_diff_b: T"},
                                attributes});
  RegisterCorrelationKernels<CpuBackend<CorrelationCpu>>();
});

}  // namespace
}  // namespace tfa
