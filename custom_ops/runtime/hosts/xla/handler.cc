// One handler serves all kernels of a library. A custom call names its op, and its dtypes.
#include "custom_ops/runtime/hosts/xla/context.h"

namespace tfa {
namespace {

// The XLA that is asking the handler about itself. Up to TensorFlow 2.20, that call has no `api`.
const xla_ffi::Api* registered_with = nullptr;
int usual_threads = 1;

// Older tables lack the version. Some that have it state a size that ends at `get_stream`.
bool IsUsable(const xla_ffi::Api& api) {
  return api.header.struct_size >= offsetof(xla_ffi::Api, types_and_state) &&
         api.version.major == xla_ffi::kMajor && api.version.minor >= xla_ffi::kOldestMinor;
}

// Old releases of XLA take only their own version. A newer one decides whether it still takes ours.
xla_ffi::Version VersionFor(const xla_ffi::Api& api) {
  const int minor = std::min(api.version.minor, xla_ffi::kNewestMinor);
  return {kHeader<xla_ffi::Version>, xla_ffi::kMajor, minor};
}

const KernelEntry& FindKernel(const XlaAttributes& attributes) {
  const std::string op = attributes.Text("op");
  const auto fits = [&](const TypeConstraint& c) { return attributes.Int(c.attribute) == c.type; };
  for (const KernelEntry& entry : TfaLibrary()->kernels) {
    if (entry.op == op && std::all_of(entry.types.begin(), entry.types.end(), fits)) return entry;
  }
  Fail(Code::kUnimplemented, op, " has no kernel for these dtypes.");
}

}  // namespace

// Exported for JAX, which registers a handler itself.
extern "C" TFA_EXPORT xla_ffi::Error* TfaXlaHandler(xla_ffi::CallFrame* frame) {
  xla_ffi::Extension* extension = frame->header.extensions;
  if (extension != nullptr && extension->type == xla_ffi::kMetadataExtension) {
    xla_ffi::Metadata& metadata =
        *reinterpret_cast<xla_ffi::MetadataExtension*>(extension)->metadata;
    metadata.version = VersionFor(registered_with ? *registered_with : *frame->api);
    metadata.traits = 0;
    return nullptr;
  }
  // A library's kernels are all for one device.
  XlaContext context(*frame, TfaLibrary()->kernels.front().device, usual_threads);
  const Error error = Catch([&] {
    const XlaAttributes attributes(frame->attributes);
    FindKernel(attributes).create(attributes)->Compute(context);
  });
  if (error.code == Code::kOk) return nullptr;
  Catch([&] { context.SpoilOutputs(); });
  xla_ffi::CreateError created{kHeader<xla_ffi::CreateError>, error.message.c_str(),
                               int(error.code)};
  return frame->api->create_error(&created);
}

// Registers the handler under the name of each op, and says whether XLA took them all.
extern "C" TFA_EXPORT bool TfaRegisterWithXla(const xla_ffi::Api* api, int threads) {
  if (!IsUsable(*api)) return false;
  registered_with = api;
  usual_threads = threads;
  const std::vector<KernelEntry>& kernels = TfaLibrary()->kernels;
  for (auto entry = kernels.begin(); entry != kernels.end(); ++entry) {
    if (std::any_of(kernels.begin(), entry, [&](const auto& k) { return k.op == entry->op; }))
      continue;
    const std::string_view platform = entry->device == Device::kGpu ? "CUDA" : "Host";
    xla_ffi::RegisterHandler request{kHeader<xla_ffi::RegisterHandler>,
                                     {entry->op.data(), entry->op.size()},
                                     {platform.data(), platform.size()}};
    request.execute = TfaXlaHandler;
    if (Failure(*api, api->register_handler(&request))) return false;
  }
  return true;
}

}  // namespace tfa
