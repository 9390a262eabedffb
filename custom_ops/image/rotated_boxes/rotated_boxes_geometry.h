// The checked sizes of rotated_iou and rotated_non_max_suppression, and the checks of their values.
#pragma once

#include <limits>

#include "custom_ops/runtime/algorithms/search.h"

namespace tfa {

// Centre x, centre y, width, height and angle.
constexpr int kBoxSize = 5;

// The shape without its last axis.
inline Shape CheckRotatedBoxes(const Shape& boxes, const char* name) {
  Require(boxes.size() >= 2 && boxes.back() == kBoxSize, "`", name,
          "` must have shape [..., count, 5], got ", boxes, ".");
  ElementCount(boxes);
  return Shape(boxes.begin(), boxes.end() - 1);
}

// The boxes of the matrices' rows, or of their columns.
struct IouSide {
  int64_t count;
  bool is_shared;  // Whether one list serves every example.
  int64_t stride;  // From one box to the next, in a matrix.

  TFA_HOST_DEVICE int64_t First(int64_t example) const { return is_shared ? 0 : example * count; }
};

struct IouGeometry {
  int64_t batch;
  IouSide rows, columns;

  // How many boxes a side has in all.
  int64_t Total(IouSide side) const { return side.is_shared ? side.count : batch * side.count; }

  TFA_HOST_DEVICE int64_t Place(int64_t example, int64_t row, int64_t column) const {
    return example * rows.count * columns.count + row * rows.stride + column * columns.stride;
  }

  // The examples that one of all the rows' boxes takes part in.
  TFA_HOST_DEVICE Range ExamplesOf(int64_t box) const {
    return rows.is_shared ? Range{0, batch} : Range{box / rows.count, box / rows.count + 1};
  }

  IouGeometry Transposed() const { return {batch, columns, rows}; }
};

struct CheckedIou {
  IouGeometry g;
  Shape shape;
};

inline CheckedIou CheckIou(const Shape& boxes1, const Shape& boxes2) {
  Shape first = CheckRotatedBoxes(boxes1, "boxes1"), second = CheckRotatedBoxes(boxes2, "boxes2");
  const int64_t rows = first.back(), columns = second.back();
  first.pop_back();
  second.pop_back();
  Require(first == second || first.empty() || second.empty(),
          "`boxes1` and `boxes2` must have the same batch axes, or one of them none, got shapes ",
          boxes1, " and ", boxes2, ".");
  Shape shape = first.empty() ? second : first;
  const int64_t batch = ElementCount(shape);
  shape.insert(shape.end(), {rows, columns});
  ElementCount(shape);
  return {{batch, {rows, first.empty(), columns}, {columns, second.empty(), 1}}, shape};
}

struct SuppressionGeometry {
  int64_t batch, count, most;
};

// An input, and the closed interval that its values must be in.
template <typename W>
struct Bounded {
  const W* values;
  int64_t count;
  const char* rule;
  W low = std::numeric_limits<W>::lowest(), high = std::numeric_limits<W>::max();
};

// For each position, an input whose value there is out of bounds, or -1.
template <typename W, int kCount>
struct Offenders {
  struct Offender {
    int input;
    W value;
  };

  Bounded<W> inputs[kCount];

  TFA_HOST_DEVICE Offender operator[](int64_t i) const {
    for (int k = 0; k < kCount; ++k) {
      const Bounded<W>& in = inputs[k];
      if (i < in.count && !(in.values[i] >= in.low && in.values[i] <= in.high))
        return {k, in.values[i]};
    }
    return {-1, 0};
  }
};

struct IsOffender {
  template <typename Offender>
  TFA_HOST_DEVICE bool operator()(Offender offender) const {
    return offender.input >= 0;
  }
};

// In one search, since a GPU waits for each.
template <typename Backend, typename W, int kCount>
void CheckBounds(const Backend& backend, const Offenders<W, kCount>& all) {
  int64_t longest = 0;
  for (const Bounded<W>& input : all.inputs) longest = std::max(longest, input.count);
  if (const auto bad = backend.Find(all, longest, IsOffender{}))
    Fail(Code::kInvalidArgument, all.inputs[bad->value.input].rule, ", got ", bad->value.value,
         ".");
}

}  // namespace tfa
