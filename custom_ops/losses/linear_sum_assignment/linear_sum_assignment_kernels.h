// The kernels, which are for the CPU alone.
#pragma once

#include "custom_ops/losses/linear_sum_assignment/linear_sum_assignment_geometry.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename Backend, typename T>
class AssignmentKernel : public Kernel {
 public:
  explicit AssignmentKernel(const Attributes& attributes)
      : maximize_(attributes.Bool("maximize")) {}

  void Compute(Context& context) const override {
    const auto cost = context.Input<T>(0);
    RequireRank(cost.shape, 3, "cost");
    const int64_t batch = cost.shape[0], rows = cost.shape[1], columns = cost.shape[2];
    const auto num_rows = CheckCounts(context.Input<int32_t>(1), batch, rows, "num_rows");
    const auto num_columns = CheckCounts(context.Input<int32_t>(2), batch, columns, "num_columns");
    const Problems problems{batch, rows, columns, num_rows.data(), num_columns.data()};
    int32_t* assignment = context.Output<int32_t>(0, {problems.batch, problems.rows});
    Backend{context}.template Run<T>(
        [&](const auto& loops) { loops.Solve(problems, cost.data, maximize_, assignment); });
  }

 private:
  bool maximize_;
};

template <typename Backend>
void AddLinearSumAssignmentKernels(Library& library) {
  Types<float, double>::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    library.AddKernel<AssignmentKernel<Backend, T>>("Addons>LinearSumAssignment", Backend::kDevice,
                                                    {{"T", kDataType<T>}});
  });
}

}  // namespace tfa
