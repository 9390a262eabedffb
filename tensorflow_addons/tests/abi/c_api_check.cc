// Compiles only if our declarations agree with TensorFlow's.
// clang-format off
#include "tensorflow/c/kernels.h"
#include "tensorflow/c/ops.h"
#include "tensorflow/c/tf_tstring.h"
#include "third_party/tensorflow/c_api.h"
// clang-format on

#include "custom_ops/runtime/core/tensor.h"

using namespace tfa;

static_assert(kDataType<float> == TF_FLOAT && kDataType<double> == TF_DOUBLE);
static_assert(kDataType<Half> == TF_HALF && kDataType<BFloat16> == TF_BFLOAT16);
static_assert(kDataType<int8_t> == TF_INT8 && kDataType<uint8_t> == TF_UINT8);
static_assert(kDataType<int16_t> == TF_INT16 && kDataType<uint16_t> == TF_UINT16);
static_assert(kDataType<int32_t> == TF_INT32 && kDataType<uint32_t> == TF_UINT32);
static_assert(kDataType<int64_t> == TF_INT64 && kDataType<uint64_t> == TF_UINT64);
static_assert(kDataType<bool> == TF_BOOL && kDataType<String> == TF_STRING);
static_assert(int(Code::kOk) == TF_OK && int(Code::kInvalidArgument) == TF_INVALID_ARGUMENT);
static_assert(int(Code::kResourceExhausted) == TF_RESOURCE_EXHAUSTED);
static_assert(int(Code::kUnimplemented) == TF_UNIMPLEMENTED && int(Code::kInternal) == TF_INTERNAL);
static_assert(sizeof(String) == sizeof(TF_TString));
static_assert(sizeof(TF_DataType) == sizeof(unsigned) && sizeof(TF_Code) == sizeof(unsigned));
static_assert(TF_ALLOCATOR_ATTRIBUTES_STRUCT_SIZE == sizeof(size_t) + 1);
