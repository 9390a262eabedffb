#include "custom_ops/text/parse_time/parse_time_kernels.h"

namespace tfa {

void Declare(Library& library) {
  library.AddOp({"Addons>ParseTime",
                 {"time_string: string"},
                 {"time_int64: int64"},
                 {"time_format: string",
                  "output_unit: {'SECOND', 'MILLISECOND', 'MICROSECOND', 'NANOSECOND'}"},
                 LikeInputs<0>});
  AddParseTimeKernels(library);
}

}  // namespace tfa
