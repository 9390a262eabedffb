// The checked sizes of an embedding bag, and its indices. A position counts through all bags.
#pragma once

#include <functional>

#include "custom_ops/runtime/algorithms/search.h"
#include "custom_ops/runtime/core/numeric_types.h"

namespace tfa {

struct BagGeometry {
  int64_t bags, bag_size, rows, width;
  bool mean;

  TFA_HOST_DEVICE int64_t positions() const { return bags * bag_size; }
  int64_t most_groups() const { return std::min(rows, positions()); }

  template <typename W>
  TFA_HOST_DEVICE W scale() const {
    return mean && bag_size > 0 ? 1 / W(bag_size) : 1;
  }
};

inline Shape BagsShape(Shape indices, int64_t width) {
  indices.back() = width;
  return indices;
}

inline BagGeometry CheckBags(const Shape& indices, const Shape& params, bool mean) {
  Require(indices.size() >= 2, "`indices` must have rank 2 or more, got shape ", indices, ".");
  RequireRank(params, 2, "params");
  Require(params[0] >= 0, "`params` cannot have ", params[0], " rows.");
  ElementCount(BagsShape(indices, params[1]));
  return {ElementCount(BagsShape(indices, 1)), indices.back(), params[0], params[1], mean};
}

// Indices of either width. One well-predicted branch for each row halves the amount of code.
class Ids {
 public:
  explicit Ids(const int32_t* ids) : data_(ids), wide_(false) {}
  explicit Ids(const int64_t* ids) : data_(ids), wide_(true) {}

  TFA_HOST_DEVICE int64_t operator[](int64_t position) const {
    return wide_ ? static_cast<const int64_t*>(data_)[position]
                 : static_cast<const int32_t*>(data_)[position];
  }

  // For an inner loop, which then need not ask for the type at each step.
  template <typename Visit>
  void WithPointer(const Visit& visit) const {
    wide_ ? visit(static_cast<const int64_t*>(data_)) : visit(static_cast<const int32_t*>(data_));
  }

 private:
  const void* data_;
  bool wide_;
};

[[noreturn]] inline void FailOnId(const BagGeometry& g, int64_t position, int64_t id) {
  Fail(Code::kInvalidArgument, "`indices` must be in [0, ", g.rows, "), got ", id, " in bag ",
       position / g.bag_size, ".");
}

template <typename Backend, typename Index>
Ids CheckIds(const Backend& backend, const BagGeometry& g, const Index* ids) {
  if (const auto bad = backend.Find(ids, g.positions(), IsOutside{g.rows}))
    FailOnId(g, bad->position, bad->value);
  return Ids(ids);
}

// Where the gradient of the table goes. With `rows`, each group has its index there and one row
// of `values`. Without, `values` is like the table, and its other rows are left as they are.
template <typename T>
struct RowGradients {
  T* values;
  int64_t* rows;
};

// Provides that place, for a number of groups of positions with the same index. A GPU would have to
// wait for that number, so it asks for the most that there can be, and pads with the last row and
// zeros.
template <typename T>
using AllocateRows = std::function<RowGradients<T>(int64_t groups)>;

}  // namespace tfa
