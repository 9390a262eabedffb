// XLA's side of Attributes and Context.
#pragma once

#include <optional>

#include "custom_ops/runtime/core/library.h"
#include "third_party/xla/ffi.h"

namespace tfa {

template <typename Arguments>
constexpr xla_ffi::Header kHeader{sizeof(Arguments), nullptr};

// A custom call carries the op's attributes as text, int64 or arrays of int64: a flag is 0 or 1, a
// float its bits, and a dtype TensorFlow's number. _runtime/ops/stablehlo.py writes them.
class XlaAttributes final : public Attributes {
 public:
  explicit XlaAttributes(const xla_ffi::Attributes& attributes) : attributes_(attributes) {}

  bool Bool(const char* name) const override { return Int(name) != 0; }
  float Float(const char* name) const override { return BitCast<float>(uint32_t(Int(name))); }
  int64_t Int(const char* name) const override;
  std::vector<int64_t> Ints(const char* name) const override;
  std::string Text(const char* name) const override;

 private:
  // Null if there is none of that name and kind.
  const void* Find(std::string_view name, xla_ffi::AttributeKind kind) const;
  const void* Need(const char* name, xla_ffi::AttributeKind kind) const;

  const xla_ffi::Attributes& attributes_;
};

class XlaContext final : public Context {
 public:
  // `threads` serves where XLA does not say how many there are.
  XlaContext(const xla_ffi::CallFrame& frame, Device device, int threads)
      : frame_(frame), device_(device), threads_(threads) {}
  XlaContext(const XlaContext&) = delete;
  ~XlaContext();

  Threads threads() const override;
  void* stream() const override;

  // Fills them with NaN, or -1, since some releases of XLA lose a handler's error on a GPU.
  void SpoilOutputs() const;

 private:
  Buffer InputBuffer(int index) override;
  Buffer HostInputBuffer(int index) override;
  Shape KnownShapeOfOutput() const override;
  void* OutputData(int index, int type, int64_t element_bytes, const Shape& shape,
                   std::initializer_list<int> reusable) override;
  void* ScratchData(int64_t bytes) override;

  void FetchInputs(const std::vector<int64_t>& indices);

  const xla_ffi::CallFrame& frame_;
  Device device_;
  int threads_;
  std::vector<xla_ffi::Free> scratch_;
  std::vector<std::vector<int64_t>> host_copies_;  // By input.
};

// The text of the error that a function of XLA's returned, if it did. The error is freed.
std::optional<std::string> Failure(const xla_ffi::Api& api, xla_ffi::Error* error);

}  // namespace tfa
