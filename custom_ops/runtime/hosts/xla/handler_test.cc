// A GPU kernel's way through the handler, against a stand-in for XLA's side of the interface.
#include "custom_ops/runtime/cuda/copy.h"
#include "custom_ops/runtime/hosts/xla/context.h"
#include "custom_ops/runtime/testing/testing.h"

namespace tfa {

extern "C" bool TfaRegisterWithXla(const xla_ffi::Api*, int threads);

namespace {

using xla_ffi::AttributeKind;
using xla_ffi::Type;

struct Seen {
  std::string platform, error;
  xla_ffi::Handler* handler = nullptr;
  int code = 0, copies = 0, allocated = 0, freed = 0;
} seen;
int stream;
alignas(64) int scratch[16];
bool refuses_memory = false;

// Gives its scalar host input, which must not be negative.
struct Echo : Kernel {
  void Compute(Context& context) const override {
    const int32_t value = context.Scalar<int32_t>(0, "value");
    TFA_EXPECT(context.stream() == &stream && context.Scratch<int>(1) == scratch);
    Require(value >= 0, "`value` is negative.");
    *context.Output<int32_t>(0, {}) = value;
  }
};

// Gives the number of waits that its size took, and then two scalar host inputs.
struct Join : Kernel {
  void Compute(Context& context) const override {
    const Shape sizes = context.Sizes<int32_t>(2, "size");
    int32_t* joined = context.Output<int32_t>(0, sizes);
    joined[0] = seen.copies;
    joined[1] = context.Scalar<int32_t>(0, "first");
    joined[2] = context.Scalar<int32_t>(1, "second");
  }
};

xla_ffi::Api FakeXla() {
  using Result = xla_ffi::Error*;
  xla_ffi::Api api{kHeader<xla_ffi::Api>, {{}, 0, 9}};
  api.error_details = [](auto* details) { details->message = "Bad alignment."; };
  api.destroy_error = [](auto*) {};
  api.register_handler = [](auto* request) -> Result {
    seen.platform.assign(request->platform.data, request->platform.size);
    return seen.handler = request->execute, nullptr;
  };
  api.get_stream = [](auto* query) -> Result { return query->stream = &stream, nullptr; };
  api.allocate = [](auto* block) -> Result {
    if (refuses_memory) return reinterpret_cast<Result>(&stream);
    seen.allocated += block->alignment <= 16;
    return block->data = &scratch, nullptr;
  };
  api.free = [](auto* block) -> Result { return seen.freed += block->data == &scratch, nullptr; };
  api.create_error = [](auto* error) -> Result {
    return seen.error = error->message, seen.code = error->code, nullptr;
  };
  return api;
}

// `constant` is what the compiler knew of the input, if anything.
int32_t CallEcho(int32_t on_device, std::optional<int64_t> constant) {
  static const xla_ffi::Api api = FakeXla();
  seen = {};
  TFA_EXPECT(TfaRegisterWithXla(&api, 1) && seen.platform == "CUDA");
  int32_t result = 0;
  const xla_ffi::Buffer input{{}, Type::kInt32, &on_device}, output{{}, Type::kInt32, &result};
  const xla_ffi::Buffer *inputs[] = {&input}, *outputs[] = {&output};
  const int64_t word = constant.value_or(0);
  const xla_ffi::Array words{Type::kInt64, 1, &word};
  const xla_ffi::Text op{"op", 2}, first{"input_0", 7}, echo{"Echo", 4}, *names[] = {&op, &first};
  const AttributeKind kinds[] = {AttributeKind::kString, AttributeKind::kArray};
  const void* values[] = {&echo, &words};
  xla_ffi::CallFrame frame{{}, &api};
  frame.operands = {{}, 1, nullptr, inputs};
  frame.results = {{}, 1, nullptr, outputs};
  frame.attributes = {{}, constant ? 2 : 1, kinds, names, values};
  seen.handler(&frame);
  TFA_EXPECT(seen.allocated == !refuses_memory && seen.freed == seen.allocated, seen.error);
  return result;
}

TFA_TEST(AConstantHostInputNeedsNoWait) { TFA_EXPECT(CallEcho(0, 7) == 7 && seen.copies == 0); }

TFA_TEST(AnyOtherIsCopied) { TFA_EXPECT(CallEcho(5, std::nullopt) == 5 && seen.copies == 1); }

TFA_TEST(SizesNeedNoWaitAndOtherHostInputsShareOne) {
  static const xla_ffi::Api api = FakeXla();
  seen = {};
  TFA_EXPECT(TfaRegisterWithXla(&api, 1));
  int32_t values[] = {5, 8, 3};
  std::vector<int32_t> joined(3, -1);
  const int64_t one = 1, three = 3, listed[] = {0, 1, 2};
  const xla_ffi::Buffer first{{}, Type::kInt32, values}, second{{}, Type::kInt32, values + 1},
      size{{}, Type::kInt32, values + 2, 1, &one},
      output{{}, Type::kInt32, joined.data(), 1, &three};
  const xla_ffi::Buffer *inputs[] = {&first, &second, &size}, *outputs[] = {&output};
  const xla_ffi::Array indices{Type::kInt64, 3, listed};
  const xla_ffi::Text op{"op", 2}, fetched{"fetched_inputs", 14}, join{"Join", 4},
      *names[] = {&op, &fetched};
  const AttributeKind kinds[] = {AttributeKind::kString, AttributeKind::kArray};
  const void* attributes[] = {&join, &indices};
  xla_ffi::CallFrame frame{{}, &api};
  frame.operands = {{}, 3, nullptr, inputs};
  frame.results = {{}, 1, nullptr, outputs};
  frame.attributes = {{}, 2, kinds, names, attributes};
  seen.handler(&frame);
  TFA_EXPECT(joined == std::vector<int32_t>({0, 5, 8}) && seen.copies == 1, joined, seen.error);
}

TFA_TEST(AnErrorKeepsItsCodeFreesTheScratchAndSpoilsTheOutput) {
  TFA_EXPECT(CallEcho(-7, std::nullopt) == -1);
  TFA_EXPECT(seen.code == int(Code::kInvalidArgument) && seen.error == "`value` is negative.");
}

TFA_TEST(XlasOwnCauseIsPassedOn) {
  refuses_memory = true;
  CallEcho(1, std::nullopt);
  refuses_memory = false;
  TFA_EXPECT(seen.error == "XLA refused 4 bytes of scratch space: Bad alignment.", seen.error);
}

TFA_TEST(TheInterfaceIsJudgedByItsOwnVersionAndSize) {
  static xla_ffi::Api api = FakeXla();
  TFA_EXPECT(TfaRegisterWithXla(&api, 1));
  xla_ffi::Metadata metadata{};
  xla_ffi::MetadataExtension query{{0, xla_ffi::kMetadataExtension}, &metadata};
  xla_ffi::CallFrame frame{{0, &query.base}};
  seen.handler(&frame);
  TFA_EXPECT(metadata.version.minor == xla_ffi::kNewestMinor);
  api.version.major = 1;
  TFA_EXPECT(!TfaRegisterWithXla(&api, 1));
  api = FakeXla();
  api.header.struct_size = 64;
  TFA_EXPECT(!TfaRegisterWithXla(&api, 1));
}

}  // namespace

void Declare(Library& library) {
  library.AddKernel<Echo>("Echo", Device::kGpu, {}, {"value"});
  library.AddKernel<Join>("Join", Device::kGpu, {}, {"first", "second", "size"});
}

void CopyOnDevice(void*, const void* from, size_t bytes, void* to) { memcpy(to, from, bytes); }

void FillOnDevice(void*, void* data, int byte, size_t bytes) { memset(data, byte, bytes); }

void CopyToHost(void* on, const void* from, size_t bytes, void* to) {
  seen.copies += on == &stream;
  memcpy(to, from, bytes);
}

}  // namespace tfa
