// The signature of an op, and what is known of its outputs' shapes while tracing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "custom_ops/runtime/core/shape.h"

namespace tfa {

// A shape at tracing time: no value if the rank is unknown, and kUnknown for an unknown size.
using StaticShape = std::optional<Shape>;
using StaticShapes = std::vector<StaticShape>;
constexpr int64_t kUnknown = -1;

// From the inputs' shapes to the outputs'. It may throw, but does not run eagerly, so kernels
// check for themselves. It sees no attributes or values: Python completes what depends on those.
using ShapeFunction = StaticShapes (*)(const StaticShapes& inputs);

// Output i has the shape of input kInputs[i].
template <int... kInputs>
StaticShapes LikeInputs(const StaticShapes& inputs) {
  return {inputs[kInputs]...};
}

// The size of an axis, counted from the end if negative; kUnknown if there is no such axis.
inline int64_t StaticSize(const StaticShape& shape, int axis) {
  const int rank = shape ? shape->size() : 0;
  return -rank <= axis && axis < rank ? (*shape)[(axis + rank) % rank] : kUnknown;
}

// The strings are in the syntax of TensorFlow's REGISTER_OP, such as "features: T".
struct Schema {
  std::string name;
  std::vector<const char*> inputs, outputs, attributes;
  ShapeFunction shapes;
  bool stateful = false;
};

}  // namespace tfa
