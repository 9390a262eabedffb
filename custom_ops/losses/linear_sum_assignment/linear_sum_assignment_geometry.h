// The checked sizes of a batch of assignment problems.
#pragma once

#include "custom_ops/runtime/core/tensor.h"

namespace tfa {

// Problem b is the top left `num_rows[b]` by `num_columns[b]` corner of its matrix.
struct Problems {
  int64_t batch, rows, columns;
  const int32_t *num_rows, *num_columns;
};

inline void CheckCounts(const Tensor<const int32_t>& counts, int64_t batch, int64_t most,
                        const char* name) {
  RequireShape(counts.shape, {batch}, name);
  for (int64_t b = 0; b < batch; ++b) {
    Require(0 <= counts.data[b] && counts.data[b] <= most, "`", name, "` must be from 0 to ", most,
            ", got ", counts.data[b], " for problem ", b, ".");
  }
}

inline Problems CheckProblems(const Shape& cost, const Tensor<const int32_t>& num_rows,
                              const Tensor<const int32_t>& num_columns) {
  RequireRank(cost, 3, "cost");
  CheckCounts(num_rows, cost[0], cost[1], "num_rows");
  CheckCounts(num_columns, cost[0], cost[2], "num_columns");
  return {cost[0], cost[1], cost[2], num_rows.data, num_columns.data};
}

}  // namespace tfa
