// A host for the kernels of a built op library. kernels.py drives it, and owns all memory.
#include <cstring>
#include <iterator>
#include <sstream>

#include "custom_ops/runtime/core/library.h"

namespace tfa {

// This and Call are mirrored in kernels.py.
struct Array {
  void* data;
  const int64_t* shape;
  int rank, type;
};

struct Call {
  const char* const* attributes;  // Names and values by turns, and then null.
  const Array* inputs;
  // `output` is -1 for scratch memory.
  void* (*allocate)(int output, const int64_t* shape, int rank, const int* reusable, int count);
  void* stream;
};

namespace {

class CallAttributes final : public Attributes {
 public:
  explicit CallAttributes(const Call& call) : call_(call) {}

  bool Bool(const char* name) const override { return Text(name) == "True"; }
  float Float(const char* name) const override { return std::stof(Text(name)); }
  int64_t Int(const char* name) const override { return Ints(name).at(0); }

  std::vector<int64_t> Ints(const char* name) const override {
    std::istringstream words(Text(name));
    return {std::istream_iterator<int64_t>(words), {}};
  }

  std::string Text(const char* name) const override {
    for (auto pair = call_.attributes; *pair != nullptr; pair += 2) {
      if (std::strcmp(pair[0], name) == 0) return pair[1];
    }
    Fail(Code::kInternal, "No attribute ", name, ".");
  }

 private:
  const Call& call_;
};

class CallContext final : public Context {
 public:
  explicit CallContext(const Call& call) : call_(call) {}

  Threads threads() const override { return {}; }
  void* stream() const override { return call_.stream; }

 private:
  Buffer InputBuffer(int index) override {
    const Array& input = call_.inputs[index];
    return {input.data, Shape(input.shape, input.shape + input.rank), input.type};
  }

  void* OutputData(int index, int, int64_t, const Shape& shape,
                   std::initializer_list<int> reusable) override {
    void* data =
        call_.allocate(index, shape.data(), shape.size(), reusable.begin(), reusable.size());
    if (data == nullptr) Fail(Code::kResourceExhausted, "Out of memory.");
    return data;
  }

  void* ScratchData(int64_t bytes) override { return OutputData(-1, 0, 1, {bytes}, {}); }

  const Call& call_;
};

}  // namespace

// A line of words for each fact. `type` and `host` refer to the `kernel` before them. The text
// lasts until the next call.
extern "C" TFA_EXPORT const char* TfaDescribe(const Library* library) {
  static std::string text;
  text.clear();
  for (const Schema& op : library->ops) {
    for (const char* input : op.inputs) text += Text("input ", op.name, " ", input, "\n");
    for (const char* output : op.outputs) text += Text("output ", op.name, " ", output, "\n");
  }
  for (const KernelEntry& kernel : library->kernels) {
    text += Text("kernel ", kernel.op, kernel.device == Device::kGpu ? " GPU\n" : " CPU\n");
    for (const auto& [name, type] : kernel.types) text += Text("type ", name, " ", type, "\n");
    for (const char* input : kernel.host_inputs) text += Text("host ", input, "\n");
  }
  return text.c_str();
}

// Returns the error's code. Its message lasts until the next call.
extern "C" TFA_EXPORT int TfaRun(const Library* library, int kernel, const Call* call,
                                 const char** message) {
  static Error error;
  CallContext context(*call);
  error = Catch([&] { library->kernels[kernel].create(CallAttributes(*call))->Compute(context); });
  *message = error.message.c_str();
  return static_cast<int>(error.code);
}

}  // namespace tfa
