#include "custom_ops/runtime/hosts/tensorflow/context.h"

#include "custom_ops/runtime/core/memory.h"
#include "custom_ops/runtime/hosts/tensorflow/internals.h"
#include "custom_ops/runtime/hosts/tensorflow/status.h"

namespace tfa {
namespace {

template <typename T, typename Getter>
T GetAttribute(Getter getter, TF_OpKernelConstruction* construction, const char* name) {
  Status status;
  T value{};
  getter(construction, name, &value, status.get());
  status.ThrowIfFailed();
  return value;
}

struct AttributeSize {
  int32_t items = 0, bytes = 0;
};

AttributeSize SizeOf(TF_OpKernelConstruction* construction, const char* name) {
  Status status;
  AttributeSize size;
  TF_OpKernelConstruction_GetAttrSize(construction, name, &size.items, &size.bytes, status.get());
  status.ThrowIfFailed();
  return size;
}

}  // namespace

bool TfAttributes::Bool(const char* name) const {
  return GetAttribute<unsigned char>(TF_OpKernelConstruction_GetAttrBool, construction_, name);
}

float TfAttributes::Float(const char* name) const {
  return GetAttribute<float>(TF_OpKernelConstruction_GetAttrFloat, construction_, name);
}

int64_t TfAttributes::Int(const char* name) const {
  return GetAttribute<int64_t>(TF_OpKernelConstruction_GetAttrInt64, construction_, name);
}

std::vector<int64_t> TfAttributes::Ints(const char* name) const {
  std::vector<int64_t> values(std::max(0, SizeOf(construction_, name).items));
  Status status;
  TF_OpKernelConstruction_GetAttrInt64List(construction_, name, values.data(), values.size(),
                                           status.get());
  status.ThrowIfFailed();
  return values;
}

std::string TfAttributes::Text(const char* name) const {
  std::string text(std::max(0, SizeOf(construction_, name).bytes), '\0');
  Status status;
  TF_OpKernelConstruction_GetAttrString(construction_, name, text.data(), text.size(),
                                        status.get());
  status.ThrowIfFailed();
  return text;
}

TfContext::~TfContext() {
  for (TF_Tensor* tensor : scratch_) TF_DeleteTensor(tensor);
}

// TensorFlow keeps inputs and outputs alive, and reuses an input only if no handle to it is left.
Context::Buffer TfContext::InputBuffer(int index) {
  Status status;
  TF_Tensor* tensor = nullptr;
  TF_GetInput(context_, index, &tensor, status.get());
  status.ThrowIfFailed();
  Shape shape(TF_NumDims(tensor));
  for (size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = TF_Dim(tensor, axis);
  const void* data = TF_TensorData(tensor);
  const int type = TF_TensorType(tensor);
  TF_DeleteTensor(tensor);
  return {data, std::move(shape), type};
}

void* TfContext::OutputData(int index, int type, int64_t element_bytes, const Shape& shape,
                            std::initializer_list<int> reusable) {
  RequireType(TF_ExpectedOutputDataType(context_, index), type);
  // TensorFlow aborts on a shape that it cannot represent.
  Require(shape.size() <= 254, "The output would have rank ", shape.size(), ", above 254.");
  ElementCount(shape);
  if (device_ == Device::kCpu) RequireFitsInMemory(shape, element_bytes);
  Status status;
  int reused = -1;
  TF_Tensor* tensor =
      TF_ForwardInputOrAllocateOutput(context_, reusable.begin(), reusable.size(), index,
                                      shape.data(), shape.size(), &reused, status.get());
  status.ThrowIfFailed();
  void* data = TF_TensorData(tensor);
  TF_DeleteTensor(tensor);
  if (device_ == Device::kCpu && reused < 0)
    PreferHugePages(data, ElementCount(shape) * element_bytes);
  return data;
}

void* TfContext::ScratchData(int64_t bytes) {
  if (device_ == Device::kCpu) RequireFitsInMemory({bytes}, 1);
  TF_AllocatorAttributes attributes{offsetof(TF_AllocatorAttributes, on_host) + 1, false};
  Status status;
  TF_Tensor* tensor = TF_AllocateTemp(context_, static_cast<TF_DataType>(kDataType<uint8_t>),
                                      &bytes, 1, &attributes, status.get());
  status.ThrowIfFailed();
  scratch_.push_back(tensor);
  return TF_TensorData(tensor);
}

Threads TfContext::threads() const { return IntraOpThreads(context_); }

void* TfContext::stream() const { return CudaStream(context_); }

std::string_view TfContext::View(const String& element) const { return ViewString(element); }

void TfContext::Assign(String& element, std::string_view text) const {
  AssignString(element, text);
}

}  // namespace tfa
