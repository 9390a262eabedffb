// TensorFlow's side of Attributes and Context.
#pragma once

#include "custom_ops/runtime/core/library.h"
#include "third_party/tensorflow/c_api.h"

namespace tfa {

class TfAttributes final : public Attributes {
 public:
  explicit TfAttributes(TF_OpKernelConstruction* construction) : construction_(construction) {}

  bool Bool(const char* name) const override;
  float Float(const char* name) const override;
  int64_t Int(const char* name) const override;
  std::vector<int64_t> Ints(const char* name) const override;
  std::string Text(const char* name) const override;

 private:
  TF_OpKernelConstruction* construction_;
};

class TfContext final : public Context {
 public:
  TfContext(TF_OpKernelContext* context, Device device) : context_(context), device_(device) {}
  TfContext(const TfContext&) = delete;
  ~TfContext();

  Threads threads() const override;
  void* stream() const override;
  std::string_view View(const String& element) const override;
  void Assign(String& element, std::string_view text) const override;

 private:
  Buffer InputBuffer(int index) override;
  void* OutputData(int index, int type, int64_t element_bytes, const Shape& shape,
                   std::initializer_list<int> reusable) override;
  void* ScratchData(int64_t bytes) override;

  TF_OpKernelContext* context_;
  Device device_;
  std::vector<TF_Tensor*> scratch_;
};

}  // namespace tfa
