// Declares the library's ops to TensorFlow as it loads.
#include "custom_ops/runtime/core/library.h"
#include "custom_ops/runtime/hosts/tensorflow/slots.h"
#include "custom_ops/runtime/hosts/tensorflow/status.h"

namespace tfa {
namespace {

using ShapeHandle = std::unique_ptr<TF_ShapeHandle, decltype(&TF_DeleteShapeHandle)>;
using DimensionHandle = std::unique_ptr<TF_DimensionHandle, decltype(&TF_DeleteDimensionHandle)>;

StaticShape ReadInput(TF_ShapeInferenceContext* context, int index) {
  Status status;
  const ShapeHandle handle(TF_NewShapeHandle(), TF_DeleteShapeHandle);
  TF_ShapeInferenceContextGetInput(context, index, handle.get(), status.get());
  status.ThrowIfFailed();
  const int64_t rank = TF_ShapeInferenceContextRank(context, handle.get());
  if (rank < 0) return std::nullopt;
  Shape shape(rank);
  const DimensionHandle dimension(TF_NewDimensionHandle(), TF_DeleteDimensionHandle);
  for (int64_t axis = 0; axis < rank; ++axis) {
    TF_ShapeInferenceContextDim(context, handle.get(), axis, dimension.get());
    shape[axis] = TF_DimensionHandleValue(dimension.get());
  }
  return shape;
}

void WriteOutput(TF_ShapeInferenceContext* context, int index, const Shape& shape) {
  Status status;
  const ShapeHandle handle(TF_ShapeInferenceContextScalar(context), TF_DeleteShapeHandle);
  for (const int64_t size : shape) {
    const ShapeHandle axis(
        TF_ShapeInferenceContextVectorFromSize(context, std::max(size, kUnknown)),
        TF_DeleteShapeHandle);
    TF_ShapeInferenceContextConcatenateShapes(context, handle.get(), axis.get(), handle.get(),
                                              status.get());
    status.ThrowIfFailed();
  }
  TF_ShapeInferenceContextSetOutput(context, index, handle.get(), status.get());
  status.ThrowIfFailed();
}

void InferShapes(ShapeFunction function, TF_ShapeInferenceContext* context, TF_Status* status) {
  TF_ShapeInferenceContextSetUnknownShape(context, status);
  const Error error = Catch([&] {
    StaticShapes inputs(TF_ShapeInferenceContextNumInputs(context));
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = ReadInput(context, i);
    const StaticShapes outputs = function(inputs);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i]) WriteOutput(context, i, *outputs[i]);
    }
  });
  TF_SetStatus(status, static_cast<TF_Code>(error.code), error.message.c_str());
}

void Register(const Schema& schema, void (*infer)(TF_ShapeInferenceContext*, TF_Status*)) {
  TF_OpDefinitionBuilder* builder = TF_NewOpDefinitionBuilder(schema.name.c_str());
  for (const char* input : schema.inputs) TF_OpDefinitionBuilderAddInput(builder, input);
  for (const char* output : schema.outputs) TF_OpDefinitionBuilderAddOutput(builder, output);
  for (const char* attribute : schema.attributes) TF_OpDefinitionBuilderAddAttr(builder, attribute);
  if (schema.stateful) TF_OpDefinitionBuilderSetIsStateful(builder, true);
  TF_OpDefinitionBuilderSetShapeInferenceFunction(builder, infer);
  // TensorFlow parses the schema later, and fails the load of the library if it is wrong.
  TF_RegisterOpDefinition(builder, Status().get());
}

template <size_t kOp>
struct Infer {
  static void Call(TF_ShapeInferenceContext* context, TF_Status* status) {
    InferShapes(TfaLibrary()->ops[kOp].shapes, context, status);
  }
};

__attribute__((constructor)) void RegisterOps() {
  constexpr auto kInfer = Slots<Infer>(std::make_index_sequence<32>());
  const std::vector<Schema>& ops = TfaLibrary()->ops;
  for (size_t i = 0; i < std::min(ops.size(), kInfer.size()); ++i) Register(ops[i], kInfer[i]);
}

}  // namespace
}  // namespace tfa
