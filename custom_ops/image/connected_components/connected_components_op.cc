#include "custom_ops/image/connected_components/connected_components_cpu.h"
#include "custom_ops/image/connected_components/connected_components_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {

void Declare(Library& library) {
  const char* dtype =
      "dtype: {int64, int32, uint16, int16, uint8, int8, half, float, bfloat16, double, bool, "
      "string}";
  const char* numbers =
      "T: {int64, int32, uint16, int16, uint8, int8, half, float, bfloat16, double, bool}";
  const char* connectivity = "connectivity: int = 1";
  // A stored graph without `channel_axis` goes on reading [height, width, 1] as a batch.
  library.AddOp({"Addons>ConnectedComponents",
                 {"image: dtype"},
                 {"components: int32"},
                 {dtype, connectivity, "channel_axis: bool = false"},
                 LikeInputs<0>});
  library.AddOp({"Addons>RemoveSmallComponents",
                 {"images: T", "min_size: int64"},
                 {"kept: T"},
                 {numbers, connectivity},
                 LikeInputs<0>});
  library.AddOp({"Addons>LargestComponent",
                 {"images: T"},
                 {"kept: T"},
                 {numbers, connectivity},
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
