// Converts between TensorFlow's status and Error.
#pragma once

#include "custom_ops/runtime/core/errors.h"
#include "third_party/tensorflow/c_api.h"

namespace tfa {

class Status {
 public:
  Status() : status_(TF_NewStatus()) {}
  explicit Status(const Error& error) : Status() {
    TF_SetStatus(status_, static_cast<TF_Code>(error.code), error.message.c_str());
  }
  Status(const Status&) = delete;
  ~Status() { TF_DeleteStatus(status_); }

  TF_Status* get() const { return status_; }

  void ThrowIfFailed() const {
    const auto code = static_cast<Code>(TF_GetCode(status_));
    if (code != Code::kOk) Fail(code, TF_Message(status_));
  }

 private:
  TF_Status* const status_;
};

}  // namespace tfa
