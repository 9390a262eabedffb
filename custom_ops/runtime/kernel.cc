#include "custom_ops/runtime/kernel.h"

#include <sys/mman.h>

#include "custom_ops/runtime/status.h"
#include "custom_ops/runtime/tf_internals.h"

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

void RequireType(TF_DataType actual, int expected) {
  if (static_cast<int>(actual) == expected) return;
  Fail(Code::kInternal, "A kernel for dtype ", expected, " met dtype ", static_cast<int>(actual),
       ".");
}

// A large tensor is often fresh memory, and faulting that in 4 KiB at a time takes longer than most
// kernels do. Many systems give huge pages only to those who ask; a refusal changes nothing.
void PreferHugePages([[maybe_unused]] void* data, [[maybe_unused]] int64_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr uintptr_t kHugePage = 2 << 20;
  const uintptr_t start = reinterpret_cast<uintptr_t>(data);
  const uintptr_t first = (start + kHugePage - 1) / kHugePage * kHugePage;
  const uintptr_t last = (start + bytes) / kHugePage * kHugePage;
  if (first < last) madvise(reinterpret_cast<void*>(first), last - first, MADV_HUGEPAGE);
#endif
}

}  // namespace

bool Attributes::Bool(const char* name) const {
  return GetAttribute<unsigned char>(TF_OpKernelConstruction_GetAttrBool, construction_, name);
}

float Attributes::Float(const char* name) const {
  return GetAttribute<float>(TF_OpKernelConstruction_GetAttrFloat, construction_, name);
}

int64_t Attributes::Int(const char* name) const {
  return GetAttribute<int64_t>(TF_OpKernelConstruction_GetAttrInt64, construction_, name);
}

std::vector<int64_t> Attributes::Ints(const char* name) const {
  std::vector<int64_t> values(std::max(0, SizeOf(construction_, name).items));
  Status status;
  TF_OpKernelConstruction_GetAttrInt64List(construction_, name, values.data(), values.size(),
                                           status.get());
  status.ThrowIfFailed();
  return values;
}

std::string Attributes::Text(const char* name) const {
  std::string text(std::max(0, SizeOf(construction_, name).bytes), '\0');
  Status status;
  TF_OpKernelConstruction_GetAttrString(construction_, name, text.data(), text.size(),
                                        status.get());
  status.ThrowIfFailed();
  return text;
}

Context::~Context() {
  for (TF_Tensor* tensor : scratch_) TF_DeleteTensor(tensor);
}

// TensorFlow keeps inputs and outputs alive, and reuses an input only if no handle to it is left.
const void* Context::InputData(int index, int type, Shape& shape) const {
  Status status;
  TF_Tensor* tensor = nullptr;
  TF_GetInput(context_, index, &tensor, status.get());
  status.ThrowIfFailed();
  shape.resize(TF_NumDims(tensor));
  for (size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = TF_Dim(tensor, axis);
  const void* data = TF_TensorData(tensor);
  const TF_DataType actual = TF_TensorType(tensor);
  TF_DeleteTensor(tensor);
  RequireType(actual, type);
  return data;
}

void* Context::OutputData(int index, int type, int64_t element_bytes, const Shape& shape,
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

void* Context::ScratchData(const Shape& bytes) {
  const int64_t size = ElementCount(bytes);
  if (device_ == Device::kCpu) RequireFitsInMemory(bytes, 1);
  TF_AllocatorAttributes attributes{offsetof(TF_AllocatorAttributes, on_host) + 1, false};
  Status status;
  TF_Tensor* tensor = TF_AllocateTemp(context_, static_cast<TF_DataType>(kDataType<uint8_t>), &size,
                                      1, &attributes, status.get());
  status.ThrowIfFailed();
  scratch_.push_back(tensor);
  return TF_TensorData(tensor);
}

Threads Context::threads() const { return IntraOpThreads(context_); }

void* Context::stream() const { return CudaStream(context_); }

namespace internal {

void Report(const Error& error, TF_OpKernelConstruction* construction) {
  if (error.code != Code::kOk) TF_OpKernelConstruction_Failure(construction, Status(error).get());
}

void Report(const Error& error, TF_OpKernelContext* context) {
  if (error.code != Code::kOk) TF_OpKernelContext_Failure(context, Status(error).get());
}

// A failure here leaves the op without a kernel, which TensorFlow reports when the op is used.
void Register(const char* op, Device device, KernelFunctions functions,
              std::initializer_list<TypeConstraint> types,
              std::initializer_list<const char*> host_memory) {
  Status status;
  TF_KernelBuilder* builder =
      TF_NewKernelBuilder(op, device == Device::kGpu ? "GPU" : "CPU", functions.create,
                          functions.compute, functions.destroy);
  for (const auto& [attribute, type] : types) {
    TF_KernelBuilder_TypeConstraint(builder, attribute, static_cast<TF_DataType>(type),
                                    status.get());
  }
  for (const char* argument : host_memory) TF_KernelBuilder_HostMemory(builder, argument);
  TF_RegisterKernelBuilder(op, builder, status.get());
}

}  // namespace internal
}  // namespace tfa
