#include "custom_ops/runtime/hosts/tensorflow/internals.h"

#include <dlfcn.h>

#include "custom_ops/runtime/hosts/tensorflow/eigen_layout.h"

namespace tfa {
namespace {

template <typename Function>
Function* Find(const char* symbol) {
  for (const char* name : {"libtensorflow_framework.so.2", "libtensorflow_cc.so.2"}) {
    void* library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    void* address = dlsym(library, symbol);
    dlclose(library);
    if (address != nullptr) return reinterpret_cast<Function*>(address);
  }
  return nullptr;
}

template <typename Function>
Function* Need(const char* symbol) {
  Function* function = Find<Function>(symbol);
  if (function == nullptr) Fail(Code::kUnimplemented, "This TensorFlow lacks ", symbol, ".");
  return function;
}

// The same range is in tensorflow_addons/_runtime/ops/tf_private.py.
bool IsTestedVersion() {
  const auto get_version = Find<const char*()>("TF_Version");
  const std::string_view release = std::string_view(get_version ? get_version() : "").substr(0, 5);
  return release.size() == 5 && release[4] == '.' && "2.16." <= release && release <= "2.22.";
}

// OpKernelContext::eigen_device<Device>(). A TF_OpKernelContext is an OpKernelContext.
template <typename Device>
auto FindDeviceGetter(const char* symbol) {
  return IsTestedVersion() ? Find<const Device&(TF_OpKernelContext*)>(symbol) : nullptr;
}

}  // namespace

Threads IntraOpThreads(TF_OpKernelContext* context) {
  static const auto get_device = FindDeviceGetter<eigen_layout::ThreadPoolDevice>(
      "_ZNK10tensorflow15OpKernelContext12eigen_deviceIN5Eigen16ThreadPoolDeviceEEERKT_v");
  if (get_device == nullptr) return {};
  const auto& device = get_device(context);
  return {device.threads,
          [pool = device.pool](std::function<void()> task) { pool->Schedule(std::move(task)); }};
}

void* CudaStream(TF_OpKernelContext* context) {
  static const auto get_device = FindDeviceGetter<eigen_layout::GpuDevice>(
      "_ZNK10tensorflow15OpKernelContext12eigen_deviceIN5Eigen9GpuDeviceEEERKT_v");
  if (get_device == nullptr)
    Fail(Code::kUnimplemented, "The CUDA kernels do not support this version of TensorFlow.");
  return get_device(context).stream->stream();
}

std::string_view ViewString(const String& element) {
  static const auto data = Need<const char*(const String*)>("TF_StringGetDataPointer");
  static const auto size = Need<size_t(const String*)>("TF_StringGetSize");
  return {data(&element), size(&element)};
}

void AssignString(String& element, std::string_view text) {
  static const auto copy = Need<void(String*, const char*, size_t)>("TF_StringCopy");
  copy(&element, text.data(), text.size());
}

}  // namespace tfa
