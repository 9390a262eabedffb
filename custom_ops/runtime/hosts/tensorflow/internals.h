// What the C API lacks, or keeps in a library that differs by version, found at run time.
#pragma once

#include <string_view>

#include "custom_ops/runtime/core/tensor.h"
#include "custom_ops/runtime/core/threads.h"
#include "third_party/tensorflow/c_api.h"

namespace tfa {

// TensorFlow's pool on the versions that the tests cover; one thread on any other.
Threads IntraOpThreads(TF_OpKernelContext* context);

// Throws on a version that the tests do not cover.
void* CudaStream(TF_OpKernelContext* context);

std::string_view ViewString(const String& element);
void AssignString(String& element, std::string_view text);

}  // namespace tfa
