// Solves a batch of assignment problems, each on one thread.
#pragma once

#include "custom_ops/losses/linear_sum_assignment/linear_sum_assignment_geometry.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <Isa kIsa, typename T>
struct LinearSumAssignmentCpu {
  Threads threads;

  // Writes each row's column, or -1. Throws for the first problem that has no solution.
  void Solve(const Problems& problems, const T* cost, bool maximize, int32_t* assignment) const;
};

}  // namespace tfa
