#include "custom_ops/runtime/hosts/tensorflow/internals.h"

#include <atomic>

#include "custom_ops/runtime/core/system.h"
#include "custom_ops/runtime/hosts/tensorflow/eigen_layout.h"
#include "custom_ops/runtime/hosts/threads/pool.h"

namespace tfa {
namespace {

template <typename Function>
Function* Find(const char* symbol) {
  return reinterpret_cast<Function*>(system::FindInTensorFlow(symbol));
}

template <typename Function>
Function* Need(const char* symbol) {
  Function* function = Find<Function>(symbol);
  if (function == nullptr) Fail(Code::kUnimplemented, "This TensorFlow lacks ", symbol, ".");
  return function;
}

// OpKernelContext::eigen_device<Device>(). A TF_OpKernelContext is an OpKernelContext.
template <typename Device>
using GetDevice = const Device&(TF_OpKernelContext*);

std::atomic<bool> trusts_thread_count{false};

}  // namespace

void TfaTrustThreadCount() { trusts_thread_count = true; }

Threads IntraOpThreads(TF_OpKernelContext* context) {
  static const auto get_device =
      Find<GetDevice<eigen_layout::ThreadPoolDevice>>(system::kThreadPoolDeviceAccessor);
  if (get_device == nullptr || !trusts_thread_count) return {};
  return PoolThreads(get_device(context).threads);
}

void* CudaStream(TF_OpKernelContext* context) {
  static const auto get_device = Need<GetDevice<eigen_layout::GpuDevice>>(
      "_ZNK10tensorflow15OpKernelContext12eigen_deviceIN5Eigen9GpuDeviceEEERKT_v");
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
