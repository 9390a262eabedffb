#include "custom_ops/runtime/hosts/xla/context.h"

#include <algorithm>
#include <cstdlib>

#include "custom_ops/runtime/core/memory.h"
#include "custom_ops/runtime/cuda/copy.h"
#include "custom_ops/runtime/hosts/threads/pool.h"

namespace tfa {
namespace {

using xla_ffi::AttributeKind;
using xla_ffi::Type;

struct ElementType {
  int number, bytes;
};

template <typename T>
constexpr ElementType kElement{kDataType<T>, sizeof(T)};

ElementType ElementOf(Type type) {
  // clang-format off
  switch (type) {
    case Type::kBool: return kElement<bool>;
    case Type::kInt8: return kElement<int8_t>;
    case Type::kInt16: return kElement<int16_t>;
    case Type::kInt32: return kElement<int32_t>;
    case Type::kInt64: return kElement<int64_t>;
    case Type::kUint8: return kElement<uint8_t>;
    case Type::kUint16: return kElement<uint16_t>;
    case Type::kUint32: return kElement<uint32_t>;
    case Type::kUint64: return kElement<uint64_t>;
    case Type::kHalf: return kElement<Half>;
    case Type::kFloat: return kElement<float>;
    case Type::kDouble: return kElement<double>;
    case Type::kBFloat16: return kElement<BFloat16>;
  }
  // clang-format on
  Fail(Code::kInternal, "No kernel takes XLA's type ", static_cast<int>(type), ".");
}

const xla_ffi::Buffer& At(const xla_ffi::Buffers& buffers, int index) {
  if (index >= buffers.count) Fail(Code::kInternal, "The custom call lacks buffer ", index, ".");
  return *buffers.buffers[index];
}

Shape ShapeOf(const xla_ffi::Buffer& buffer) {
  return Shape(buffer.sizes, buffer.sizes + buffer.rank);
}

int64_t BytesOf(const xla_ffi::Buffer& buffer) {
  return ElementCount(ShapeOf(buffer)) * ElementOf(buffer.type).bytes;
}

void RequireInt64(Type type, std::string_view name) {
  if (type != Type::kInt64) Fail(Code::kInternal, "The attribute ", name, " must be int64.");
}

}  // namespace

std::optional<std::string> Failure(const xla_ffi::Api& api, xla_ffi::Error* error) {
  if (error == nullptr) return std::nullopt;
  xla_ffi::ErrorDetails details{kHeader<xla_ffi::ErrorDetails>, error, ""};
  api.error_details(&details);
  std::string message = details.message;
  xla_ffi::DestroyError destroy{kHeader<xla_ffi::DestroyError>, error};
  api.destroy_error(&destroy);
  return message;
}

const void* XlaAttributes::Find(std::string_view name, AttributeKind kind) const {
  for (int64_t i = 0; i < attributes_.count; ++i) {
    const xla_ffi::Text& key = *attributes_.names[i];
    if (attributes_.kinds[i] == kind && name == std::string_view(key.data, key.size))
      return attributes_.values[i];
  }
  return nullptr;
}

const void* XlaAttributes::Need(const char* name, AttributeKind kind) const {
  const void* value = Find(name, kind);
  if (value == nullptr) Fail(Code::kInternal, "The custom call lacks the attribute ", name, ".");
  return value;
}

int64_t XlaAttributes::Int(const char* name) const {
  const auto& scalar = *static_cast<const xla_ffi::Scalar*>(Need(name, AttributeKind::kScalar));
  RequireInt64(scalar.type, name);
  return *static_cast<const int64_t*>(scalar.value);
}

// An empty list is left out.
std::vector<int64_t> XlaAttributes::Ints(const char* name) const {
  const auto* array = static_cast<const xla_ffi::Array*>(Find(name, AttributeKind::kArray));
  if (array == nullptr) return {};
  RequireInt64(array->type, name);
  const auto* first = static_cast<const int64_t*>(array->data);
  return {first, first + array->size};
}

std::string XlaAttributes::Text(const char* name) const {
  const auto& text = *static_cast<const xla_ffi::Text*>(Need(name, AttributeKind::kString));
  return {text.data, text.size};
}

// XLA hands out a GPU's memory in the order of the stream, so steps may still be using it.
XlaContext::~XlaContext() {
  for (xla_ffi::Free& block : scratch_) {
    if (device_ == Device::kCpu) {
      std::free(block.data);
    } else {
      Failure(*frame_.api, frame_.api->free(&block));
    }
  }
}

Context::Buffer XlaContext::InputBuffer(int index) {
  const xla_ffi::Buffer& input = At(frame_.operands, index);
  return {input.data, ShapeOf(input), ElementOf(input.type).number};
}

// On a GPU every operand is on the device. The bytes of a constant also come as the attribute
// `input_<index>`, which spares a wait for the stream. The other host inputs, which the attribute
// `fetched_inputs` lists, share one wait.
Context::Buffer XlaContext::HostInputBuffer(int index) {
  Buffer input = InputBuffer(index);
  if (device_ == Device::kCpu) return input;
  const XlaAttributes attributes(frame_.attributes);
  host_copies_.resize(frame_.operands.count);
  std::vector<int64_t>& copy = host_copies_[index];
  if (copy.empty()) copy = attributes.Ints(Text("input_", index).c_str());
  if (8 * int64_t(copy.size()) < BytesOf(At(frame_.operands, index))) {
    const std::vector<int64_t> listed = attributes.Ints("fetched_inputs");
    FetchInputs(std::count(listed.begin(), listed.end(), index) ? listed : Shape{index});
  }
  input.data = copy.data();
  return input;
}

// Each copy to the host would wait, so the inputs are first put side by side on the device.
void XlaContext::FetchInputs(const std::vector<int64_t>& indices) {
  std::vector<int64_t> starts{0};
  for (const int64_t index : indices)
    starts.push_back(starts.back() + CeilDiv(BytesOf(At(frame_.operands, index)), 8));
  std::vector<int64_t> words(starts.back());
  if (indices.size() == 1) {
    const xla_ffi::Buffer& input = At(frame_.operands, indices[0]);
    CopyToHost(stream(), input.data, BytesOf(input), words.data());
  } else {
    int64_t* together = Scratch<int64_t>(words.size());
    for (size_t i = 0; i < indices.size(); ++i) {
      const xla_ffi::Buffer& input = At(frame_.operands, indices[i]);
      if (BytesOf(input) > 0)
        CopyOnDevice(stream(), input.data, BytesOf(input), together + starts[i]);
    }
    CopyToHost(stream(), together, 8 * words.size(), words.data());
  }
  for (size_t i = 0; i < indices.size(); ++i)
    host_copies_[indices[i]].assign(words.begin() + starts[i], words.begin() + starts[i + 1]);
}

Shape XlaContext::KnownShapeOfOutput() const {
  return device_ == Device::kGpu ? ShapeOf(At(frame_.results, 0)) : Shape{};
}

void* XlaContext::OutputData(int index, int type, int64_t element_bytes, const Shape& shape,
                             std::initializer_list<int>) {
  const xla_ffi::Buffer& output = At(frame_.results, index);
  RequireType(ElementOf(output.type).number, type);
  if (ShapeOf(output) != shape) {
    Fail(Code::kInternal, "Output ", index, " was declared with shape ", ShapeOf(output),
         ", but has shape ", shape, ".");
  }
  if (device_ == Device::kCpu) PreferHugePages(output.data, ElementCount(shape) * element_bytes);
  return output.data;
}

void* XlaContext::ScratchData(int64_t bytes) {
  if (bytes == 0) return nullptr;
  // XLA refuses an alignment above 16, so the block has room to round its address up.
  constexpr size_t kAlignment = 64;
  xla_ffi::Allocate block{kHeader<xla_ffi::Allocate>, frame_.execution, bytes + kAlignment, 16};
  scratch_.reserve(scratch_.size() + 1);
  if (device_ == Device::kCpu) {
    RequireFitsInMemory({bytes}, 1);
    block.data = std::malloc(block.size);
    if (block.data == nullptr)
      Fail(Code::kResourceExhausted, "Out of memory for ", bytes, " bytes of scratch space.");
  } else if (const auto cause = Failure(*frame_.api, frame_.api->allocate(&block))) {
    Fail(Code::kResourceExhausted, "XLA refused ", bytes, " bytes of scratch space: ", *cause);
  }
  scratch_.push_back({kHeader<xla_ffi::Free>, frame_.execution, block.size, block.data});
  return static_cast<char*>(block.data) + -reinterpret_cast<uintptr_t>(block.data) % kAlignment;
}

Threads XlaContext::threads() const {
  // A table that states a smaller size may hold another function in this place.
  if (frame_.api->header.struct_size < sizeof(xla_ffi::Api)) return PoolThreads(threads_);
  int64_t count = 1;
  xla_ffi::CountThreads query{kHeader<xla_ffi::CountThreads>, frame_.execution, &count};
  if (Failure(*frame_.api, frame_.api->count_threads(&query))) return {};
  return PoolThreads(count);
}

void* XlaContext::stream() const {
  xla_ffi::GetStream query{kHeader<xla_ffi::GetStream>, frame_.execution, nullptr};
  if (const auto cause = Failure(*frame_.api, frame_.api->get_stream(&query)))
    Fail(Code::kInternal, "XLA has no CUDA stream for this call: ", *cause);
  return query.stream;
}

void XlaContext::SpoilOutputs() const {
  for (int index = 0; index < frame_.results.count; ++index) {
    const xla_ffi::Buffer& output = At(frame_.results, index);
    const int64_t bytes = BytesOf(output);
    const int byte = output.type == Type::kBool ? 0 : 0xff;  // All ones is NaN in every float.
    if (bytes == 0) continue;
    if (device_ == Device::kCpu) {
      memset(output.data, byte, bytes);
    } else {
      FillOnDevice(stream(), output.data, byte, bytes);
    }
  }
}

}  // namespace tfa
