#include "custom_ops/image/equalize/equalize_kernels.h"

namespace tfa {

void Declare(Library& library) {
  // An empty `value_range` stands for None.
  library.AddOp(
      {"Addons>Equalize",
       {"image: T", "bins: Tbins", "value_range: double"},
       {"output: T"},
       {"T: {uint8, uint16, int32, half, bfloat16, float, double}", "Tbins: {int32, int64}"},
       LikeInputs<0>});
  AddEqualizeKernels(library);
}

}  // namespace tfa
