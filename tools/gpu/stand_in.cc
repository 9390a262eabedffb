// Enough of libtensorflow_framework to register and call the kernels of an op library. kernels.py
// drives it, and owns all memory. What is not defined here is an empty stub.
#include <cstring>
#include <deque>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "custom_ops/runtime/eigen_layout.h"
#include "third_party/tensorflow/c_api.h"

struct TF_Status {
  TF_Code code{};
  std::string message;
};

// This and Call are mirrored in kernels.py.
struct TF_Tensor {
  void* data;
  const int64_t* shape;
  int rank;
  TF_DataType type;
};

struct Call {
  const char* const* attributes;  // Names and values by turns, and then null.
  TF_Tensor* inputs;
  const TF_DataType* output_types;
  // `output` is -1 for scratch memory.
  void* (*allocate)(int output, const int64_t* shape, int rank, const int* reusable, int count);
  void* stream;
};

struct TF_OpKernelConstruction {
  const Call& call;
  TF_Status& status;

  // Null, with a failure in `missing`, if there is no such attribute.
  const char* Find(const char* name, TF_Status* missing) const {
    for (auto pair = call.attributes; *pair != nullptr; pair += 2) {
      if (std::strcmp(pair[0], name) == 0) return pair[1];
    }
    *missing = {TF_Code{5}, std::string("No attribute ") + name};
    return nullptr;
  }

  template <typename T>
  std::vector<T> Numbers(const char* name, TF_Status* missing) const {
    const char* text = Find(name, missing);
    std::istringstream words(text ? text : "");
    return {std::istream_iterator<T>(words), {}};
  }
};

struct TF_OpKernelContext : tfa::eigen_layout::Stream {
  TF_OpKernelContext(const Call& call, TF_Status& status) : call(call), status(status) {}
  void* const& stream() const override { return call.stream; }

  const Call& call;
  TF_Status& status;
  const tfa::eigen_layout::GpuDevice device{this};
  std::deque<TF_Tensor> allocated;
};

struct TF_OpDefinitionBuilder {
  std::string op;
};

struct TF_KernelBuilder {
  void* (*create)(TF_OpKernelConstruction*);
  void (*compute)(void*, TF_OpKernelContext*);
  void (*destroy)(void*);
};

namespace {

std::deque<TF_OpDefinitionBuilder> ops;
std::deque<TF_KernelBuilder> kernels;
// A line of words for each registration. `type` and `host` refer to the `kernel` before them.
std::string registry;

template <typename... Words>
void Record(const Words&... words) {
  ((registry += std::string(words) + " "), ...);
  registry += "\n";
}

}  // namespace

// OpKernelContext::eigen_device<Eigen::GpuDevice>(), which tf_internals.cc looks up.
const tfa::eigen_layout::GpuDevice& GpuDeviceOf(TF_OpKernelContext*) __asm__(
    "_ZNK10tensorflow15OpKernelContext12eigen_deviceIN5Eigen9GpuDeviceEEERKT_v");
const tfa::eigen_layout::GpuDevice& GpuDeviceOf(TF_OpKernelContext* context) {
  return context->device;
}

extern "C" {

const char* StandInRegistry() { return registry.c_str(); }

// Returns the status's code. Its message lasts until the next call.
int StandInRun(int index, const Call* call, const char** message) {
  static TF_Status status;
  status = {};
  TF_OpKernelConstruction construction{*call, status};
  TF_OpKernelContext context(*call, status);
  void* kernel = kernels[index].create(&construction);
  if (status.code == 0) kernels[index].compute(kernel, &context);
  kernels[index].destroy(kernel);
  *message = status.message.c_str();
  return status.code;
}

const char* TF_Version() { return "2.22.0"; }

TF_Status* TF_NewStatus() { return new TF_Status; }
void TF_DeleteStatus(TF_Status* status) { delete status; }
void TF_SetStatus(TF_Status* status, TF_Code code, const char* text) { *status = {code, text}; }
TF_Code TF_GetCode(const TF_Status* status) { return status->code; }
const char* TF_Message(const TF_Status* status) { return status->message.c_str(); }

TF_DataType TF_TensorType(const TF_Tensor* tensor) { return tensor->type; }
int TF_NumDims(const TF_Tensor* tensor) { return tensor->rank; }
int64_t TF_Dim(const TF_Tensor* tensor, int axis) { return tensor->shape[axis]; }
void* TF_TensorData(const TF_Tensor* tensor) { return tensor->data; }

TF_OpDefinitionBuilder* TF_NewOpDefinitionBuilder(const char* op) {
  return &ops.emplace_back(TF_OpDefinitionBuilder{op});
}
void TF_OpDefinitionBuilderAddInput(TF_OpDefinitionBuilder* builder, const char* argument) {
  Record("input", builder->op, argument);
}
void TF_OpDefinitionBuilderAddOutput(TF_OpDefinitionBuilder* builder, const char* argument) {
  Record("output", builder->op, argument);
}

TF_KernelBuilder* TF_NewKernelBuilder(const char* op, const char* device,
                                      void* (*create)(TF_OpKernelConstruction*),
                                      void (*compute)(void*, TF_OpKernelContext*),
                                      void (*destroy)(void*)) {
  Record("kernel", op, device);
  return &kernels.emplace_back(TF_KernelBuilder{create, compute, destroy});
}
void TF_KernelBuilder_TypeConstraint(TF_KernelBuilder*, const char* attribute, TF_DataType type,
                                     TF_Status*) {
  Record("type", attribute, std::to_string(type));
}
void TF_KernelBuilder_HostMemory(TF_KernelBuilder*, const char* input) { Record("host", input); }

void TF_OpKernelConstruction_Failure(TF_OpKernelConstruction* from, TF_Status* status) {
  from->status = *status;
}
void TF_OpKernelConstruction_GetAttrSize(TF_OpKernelConstruction* from, const char* name,
                                         int32_t* items, int32_t* bytes, TF_Status* status) {
  *items = from->Numbers<int64_t>(name, status).size();
  if (const char* text = from->Find(name, status)) *bytes = std::strlen(text);
}
void TF_OpKernelConstruction_GetAttrBool(TF_OpKernelConstruction* from, const char* name,
                                         unsigned char* value, TF_Status* status) {
  if (const char* text = from->Find(name, status)) *value = std::strcmp(text, "True") == 0;
}
void TF_OpKernelConstruction_GetAttrFloat(TF_OpKernelConstruction* from, const char* name,
                                          float* value, TF_Status* status) {
  for (const float number : from->Numbers<float>(name, status)) *value = number;
}
void TF_OpKernelConstruction_GetAttrInt64(TF_OpKernelConstruction* from, const char* name,
                                          int64_t* value, TF_Status* status) {
  for (const int64_t number : from->Numbers<int64_t>(name, status)) *value = number;
}
void TF_OpKernelConstruction_GetAttrInt64List(TF_OpKernelConstruction* from, const char* name,
                                              int64_t* values, int, TF_Status* status) {
  for (const int64_t number : from->Numbers<int64_t>(name, status)) *values++ = number;
}
void TF_OpKernelConstruction_GetAttrString(TF_OpKernelConstruction* from, const char* name,
                                           char* value, size_t size, TF_Status* status) {
  if (const char* text = from->Find(name, status)) std::memcpy(value, text, size);
}

void TF_OpKernelContext_Failure(TF_OpKernelContext* context, TF_Status* status) {
  context->status = *status;
}
void TF_GetInput(TF_OpKernelContext* context, int index, TF_Tensor** tensor, TF_Status*) {
  *tensor = &context->call.inputs[index];
}
TF_DataType TF_ExpectedOutputDataType(TF_OpKernelContext* context, int index) {
  return context->call.output_types[index];
}
TF_Tensor* TF_ForwardInputOrAllocateOutput(TF_OpKernelContext* context, const int* reusable,
                                           int count, int output, const int64_t* shape, int rank,
                                           int*, TF_Status* status) {
  void* data = context->call.allocate(output, shape, rank, reusable, count);
  if (data == nullptr) *status = {TF_Code{8}, "Out of memory"};
  return &context->allocated.emplace_back(TF_Tensor{data});
}
TF_Tensor* TF_AllocateTemp(TF_OpKernelContext* context, TF_DataType, const int64_t* bytes, int rank,
                           TF_AllocatorAttributes*, TF_Status* status) {
  return TF_ForwardInputOrAllocateOutput(context, nullptr, 0, -1, bytes, rank, nullptr, status);
}

}  // extern "C"
