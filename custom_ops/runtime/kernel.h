// Kernels over TensorFlow's C API. A kernel is a class with a constructor from `const Attributes&`
// and a method `void Compute(Context&) const`, which several threads may call at once.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "custom_ops/runtime/tensor.h"
#include "custom_ops/runtime/threads.h"
#include "third_party/tensorflow/c_api.h"

namespace tfa {

class Attributes {
 public:
  explicit Attributes(TF_OpKernelConstruction* construction) : construction_(construction) {}

  bool Bool(const char* name) const;
  float Float(const char* name) const;
  int64_t Int(const char* name) const;
  std::vector<int64_t> Ints(const char* name) const;
  std::string Text(const char* name) const;

 private:
  TF_OpKernelConstruction* construction_;
};

enum class Device { kCpu, kGpu };

class Context {
 public:
  Context(TF_OpKernelContext* context, Device device) : context_(context), device_(device) {}
  Context(const Context&) = delete;
  ~Context();

  template <typename T>
  Tensor<const T> Input(int index) const {
    Shape shape;
    const void* data = InputData(index, kDataType<T>, shape);
    return {static_cast<const T*>(data), std::move(shape)};
  }

  // On a GPU the input must be registered as host memory.
  template <typename T>
  T Scalar(int index, const char* name) const {
    const auto input = Input<T>(index);
    RequireRank(input.shape, 0, name);
    return *input.data;
  }

  // Uninitialised. It takes over the buffer of one of the `reusable` inputs if nothing else needs
  // that, so list only inputs whose elements are read before the same elements are written.
  template <typename T>
  T* Output(int index, const Shape& shape, std::initializer_list<int> reusable = {}) {
    return static_cast<T*>(OutputData(index, kDataType<T>, sizeof(T), shape, reusable));
  }

  // Uninitialised memory on the kernel's device, 64-byte aligned, that lasts until Compute returns.
  template <typename T>
  T* Scratch(int64_t count) {
    return static_cast<T*>(ScratchData({count, sizeof(T)}));
  }

  // TensorFlow's intra-op threads.
  Threads threads() const;

  // The `cudaStream_t` of a GPU kernel.
  void* stream() const;

 private:
  const void* InputData(int index, int type, Shape& shape) const;
  void* OutputData(int index, int type, int64_t element_bytes, const Shape& shape,
                   std::initializer_list<int> reusable);
  void* ScratchData(const Shape& bytes);

  TF_OpKernelContext* context_;
  Device device_;
  std::vector<TF_Tensor*> scratch_;
};

struct TypeConstraint {
  const char* attribute;
  int type;
};

namespace internal {

struct KernelFunctions {
  void* (*create)(TF_OpKernelConstruction*);
  void (*compute)(void*, TF_OpKernelContext*);
  void (*destroy)(void*);
};

void Report(const Error& error, TF_OpKernelConstruction* construction);
void Report(const Error& error, TF_OpKernelContext* context);
void Register(const char* op, Device device, KernelFunctions functions,
              std::initializer_list<TypeConstraint> types,
              std::initializer_list<const char*> host_memory);

template <typename Kernel>
void* Create(TF_OpKernelConstruction* construction) {
  Kernel* kernel = nullptr;
  Report(Catch([&] { kernel = new Kernel(Attributes(construction)); }), construction);
  return kernel;
}

template <typename Kernel, Device kDevice>
void Compute(void* kernel, TF_OpKernelContext* raw) {
  Context context(raw, kDevice);
  Report(Catch([&] { static_cast<const Kernel*>(kernel)->Compute(context); }), raw);
}

template <typename Kernel>
void Destroy(void* kernel) {
  delete static_cast<Kernel*>(kernel);
}

}  // namespace internal

// `host_memory` names the arguments of a GPU kernel that stay on the host.
template <typename Kernel, Device kDevice = Device::kCpu>
void RegisterKernel(const char* op, std::initializer_list<TypeConstraint> types = {},
                    std::initializer_list<const char*> host_memory = {}) {
  internal::Register(
      op, kDevice,
      {internal::Create<Kernel>, internal::Compute<Kernel, kDevice>, internal::Destroy<Kernel>},
      types, host_memory);
}

// Registers Kernel<T> for each of the types, as the value of the op's type attribute.
template <template <typename> class Kernel, Device kDevice = Device::kCpu, typename... Ts>
void RegisterKernels(const char* op, Types<Ts...>, const char* attribute = "T",
                     std::initializer_list<const char*> host_memory = {}) {
  (RegisterKernel<Kernel<Ts>, kDevice>(op, {{attribute, kDataType<Ts>}}, host_memory), ...);
}

// A static OnLoad runs its function when TensorFlow loads the library.
struct OnLoad {
  explicit OnLoad(void (*function)()) { function(); }
};

}  // namespace tfa
