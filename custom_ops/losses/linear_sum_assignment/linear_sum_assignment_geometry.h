// The checked sizes of a batch of assignment problems.
#pragma once

#include "custom_ops/runtime/core/tensor.h"

namespace tfa {

// Problem b is the top left `num_rows[b]` by `num_columns[b]` corner of its matrix.
struct Problems {
  int64_t batch, rows, columns;
  const int32_t *num_rows, *num_columns;
};

// One count for each problem, from those or from one that stands for all.
inline std::vector<int32_t> CheckCounts(const Tensor<const int32_t>& counts, int64_t batch,
                                        int64_t most, const char* name) {
  const bool is_shared = counts.shape.size() <= 1 && counts.size() == 1;
  if (!is_shared) RequireShape(counts.shape, {batch}, name);
  for (int64_t b = 0; b < counts.size(); ++b) {
    Require(0 <= counts.data[b] && counts.data[b] <= most, "`", name, "` must be from 0 to ", most,
            ", got ", counts.data[b], " for problem ", b, ".");
  }
  if (!is_shared) return {counts.data, counts.data + batch};
  RequireFitsInMemory({batch}, sizeof(int32_t));
  return std::vector<int32_t>(batch, counts.data[0]);
}

}  // namespace tfa
