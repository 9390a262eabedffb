// Declares ops to TensorFlow.
#pragma once

#include <optional>
#include <vector>

#include "custom_ops/runtime/shape.h"
#include "third_party/tensorflow/c_api.h"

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
int64_t StaticSize(const StaticShape& shape, int axis);

// The strings are in the syntax of TensorFlow's REGISTER_OP, such as "features: T".
struct Schema {
  const char* name;
  std::vector<const char*> inputs, outputs, attributes;
  bool stateful = false;
};

namespace internal {
void InferShapes(ShapeFunction function, TF_ShapeInferenceContext* context, TF_Status* status);
void Register(const Schema& schema, void (*infer)(TF_ShapeInferenceContext*, TF_Status*));
}  // namespace internal

template <ShapeFunction kShapes>
void RegisterOp(const Schema& schema) {
  internal::Register(schema, [](TF_ShapeInferenceContext* context, TF_Status* status) {
    internal::InferShapes(kShapes, context, status);
  });
}

}  // namespace tfa
