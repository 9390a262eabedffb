// What the C API lacks, or keeps in a library that differs by version, found at run time.
#pragma once

#include <string_view>

#include "custom_ops/runtime/core/tensor.h"
#include "custom_ops/runtime/core/threads.h"
#include "third_party/tensorflow/c_api.h"

namespace tfa {

// As many as TensorFlow gives this call, once its layout is trusted; until then, one.
Threads IntraOpThreads(TF_OpKernelContext* context);

// Python calls this, where the tests or a trial have shown that the count can be read.
extern "C" TFA_EXPORT void TfaTrustThreadCount();

// Python loads a CUDA library only where they have shown that this can.
void* CudaStream(TF_OpKernelContext* context);

std::string_view ViewString(const String& element);
void AssignString(String& element, std::string_view text);

}  // namespace tfa
