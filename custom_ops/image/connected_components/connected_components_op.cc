#include "custom_ops/image/connected_components/connected_components_cpu.h"
#include "custom_ops/image/connected_components/connected_components_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  const char* dtype =
      "dtype: {int64, int32, uint16, int16, uint8, int8, half, float, bfloat16, double, bool, "
      "string}";
  library.AddOp({"Addons>ConnectedComponents",
                 {"image: dtype"},
                 {"components: int32"},
                 {dtype},
                 LikeInputs<0>});
  // For the SavedModels of 0.23, which renumber these labels themselves.
  library.AddOp({"Addons>ImageConnectedComponents",
                 {"image: dtype"},
                 {"components: int64"},
                 {dtype},
                 LikeInputs<0>});
  AddConnectedComponentsKernels<CpuBackend<ConnectedComponentsCpu>>(library);
}

}  // namespace tfa
