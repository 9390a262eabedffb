// Registers the library's kernels with TensorFlow as it loads.
#include "custom_ops/runtime/hosts/tensorflow/context.h"
#include "custom_ops/runtime/hosts/tensorflow/slots.h"
#include "custom_ops/runtime/hosts/tensorflow/status.h"

namespace tfa {
namespace {

__attribute__((noinline)) void* CreateKernel(size_t index, TF_OpKernelConstruction* construction) {
  std::unique_ptr<Kernel> kernel;
  const Error error =
      Catch([&] { kernel = TfaLibrary()->kernels[index].create(TfAttributes(construction)); });
  if (error.code != Code::kOk) TF_OpKernelConstruction_Failure(construction, Status(error).get());
  return kernel.release();
}

template <size_t kKernel>
struct Create {
  static void* Call(TF_OpKernelConstruction* construction) {
    return CreateKernel(kKernel, construction);
  }
};

template <Device kDevice>
void Compute(void* kernel, TF_OpKernelContext* raw) {
  TfContext context(raw, kDevice);
  const Error error = Catch([&] { static_cast<const Kernel*>(kernel)->Compute(context); });
  if (error.code != Code::kOk) TF_OpKernelContext_Failure(raw, Status(error).get());
}

void Destroy(void* kernel) { delete static_cast<Kernel*>(kernel); }

// A failure here leaves the op without a kernel, which TensorFlow reports when the op is used.
void Register(const KernelEntry& entry, void* (*create)(TF_OpKernelConstruction*)) {
  Status status;
  const bool on_gpu = entry.device == Device::kGpu;
  TF_KernelBuilder* builder =
      TF_NewKernelBuilder(entry.op.c_str(), on_gpu ? "GPU" : "CPU", create,
                          on_gpu ? Compute<Device::kGpu> : Compute<Device::kCpu>, Destroy);
  for (const auto& [attribute, type] : entry.types) {
    TF_KernelBuilder_TypeConstraint(builder, attribute, static_cast<TF_DataType>(type),
                                    status.get());
  }
  for (const char* input : entry.host_inputs) TF_KernelBuilder_HostMemory(builder, input);
  TF_RegisterKernelBuilder(entry.op.c_str(), builder, status.get());
}

__attribute__((constructor)) void RegisterKernels() {
  constexpr auto kCreate = Slots<Create>(std::make_index_sequence<128>());
  const std::vector<KernelEntry>& kernels = TfaLibrary()->kernels;
  for (size_t i = 0; i < std::min(kernels.size(), kCreate.size()); ++i)
    Register(kernels[i], kCreate[i]);
}

}  // namespace
}  // namespace tfa
