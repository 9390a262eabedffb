// Compiles only if our view of XLA's foreign function interface agrees with its own header.
#include "custom_ops/runtime/core/errors.h"
#include "third_party/xla/ffi.h"
#include "xla/ffi/api/c_api.h"

#define SAME(Ours, ours, Theirs, theirs)                                               \
  static_assert(offsetof(xla_ffi::Ours, ours) == offsetof(XLA_FFI_##Theirs, theirs) && \
                sizeof(xla_ffi::Ours::ours) == sizeof(XLA_FFI_##Theirs::theirs))
// XLA refuses arguments that are shorter than its own.
#define COVERS(Ours, Theirs) static_assert(sizeof(xla_ffi::Ours) >= XLA_FFI_##Theirs##_STRUCT_SIZE)
#define TYPE(ours, theirs) static_assert(int(xla_ffi::Type::ours) == XLA_FFI_DataType_##theirs)

SAME(MetadataExtension, base.type, Metadata_Extension, extension_base.type);
SAME(MetadataExtension, metadata, Metadata_Extension, metadata);
SAME(Metadata, version, Metadata, api_version);
SAME(Metadata, traits, Metadata, traits);
SAME(Version, major, Api_Version, major_version);
SAME(Version, minor, Api_Version, minor_version);
SAME(Buffer, type, Buffer, dtype);
SAME(Buffer, data, Buffer, data);
SAME(Buffer, rank, Buffer, rank);
SAME(Buffer, sizes, Buffer, dims);
SAME(Buffers, count, Args, size);
SAME(Buffers, buffers, Args, args);
SAME(Buffers, count, Rets, size);
SAME(Buffers, buffers, Rets, rets);
SAME(Text, data, ByteSpan, ptr);
SAME(Text, size, ByteSpan, len);
SAME(Scalar, type, Scalar, dtype);
SAME(Scalar, value, Scalar, value);
SAME(Array, type, Array, dtype);
SAME(Array, size, Array, size);
SAME(Array, data, Array, data);
SAME(Attributes, count, Attrs, size);
SAME(Attributes, kinds, Attrs, types);
SAME(Attributes, names, Attrs, names);
SAME(Attributes, values, Attrs, attrs);
SAME(CallFrame, header.extensions, CallFrame, extension_start);
SAME(CallFrame, api, CallFrame, api);
SAME(CallFrame, execution, CallFrame, ctx);
SAME(CallFrame, operands, CallFrame, args);
SAME(CallFrame, results, CallFrame, rets);
SAME(CallFrame, attributes, CallFrame, attrs);
SAME(CreateError, message, Error_Create_Args, message);
SAME(CreateError, code, Error_Create_Args, errc);
COVERS(CreateError, Error_Create_Args);
SAME(DestroyError, error, Error_Destroy_Args, error);
COVERS(DestroyError, Error_Destroy_Args);
SAME(RegisterHandler, name, Handler_Register_Args, name);
SAME(RegisterHandler, platform, Handler_Register_Args, platform);
SAME(RegisterHandler, execute, Handler_Register_Args, bundle.execute);
COVERS(RegisterHandler, Handler_Register_Args);
SAME(GetStream, execution, Stream_Get_Args, ctx);
SAME(GetStream, stream, Stream_Get_Args, stream);
COVERS(GetStream, Stream_Get_Args);
SAME(Allocate, execution, DeviceMemory_Allocate_Args, ctx);
SAME(Allocate, size, DeviceMemory_Allocate_Args, size);
SAME(Allocate, alignment, DeviceMemory_Allocate_Args, alignment);
SAME(Allocate, data, DeviceMemory_Allocate_Args, data);
COVERS(Allocate, DeviceMemory_Allocate_Args);
SAME(Free, execution, DeviceMemory_Free_Args, ctx);
SAME(Free, size, DeviceMemory_Free_Args, size);
SAME(Free, data, DeviceMemory_Free_Args, data);
COVERS(Free, DeviceMemory_Free_Args);
#if XLA_FFI_API_MINOR >= 2
SAME(CountThreads, execution, ThreadPool_NumThreads_Args, ctx);
SAME(CountThreads, count, ThreadPool_NumThreads_Args, num_threads);
COVERS(CountThreads, ThreadPool_NumThreads_Args);
SAME(Api, count_threads, Api, XLA_FFI_ThreadPool_NumThreads);
#endif
#if XLA_FFI_API_MINOR >= 4
SAME(ErrorDetails, message, Error_GetDetails_Args, message);
COVERS(ErrorDetails, Error_GetDetails_Args);
SAME(Api, error_details, Api, XLA_FFI_Error_GetDetails);
#endif
SAME(Api, version, Api, api_version);
SAME(Api, create_error, Api, XLA_FFI_Error_Create);
SAME(Api, destroy_error, Api, XLA_FFI_Error_Destroy);
SAME(Api, register_handler, Api, XLA_FFI_Handler_Register);
SAME(Api, get_stream, Api, XLA_FFI_Stream_Get);
SAME(Api, allocate, Api, XLA_FFI_DeviceMemory_Allocate);
SAME(Api, free, Api, XLA_FFI_DeviceMemory_Free);

TYPE(kBool, PRED);
TYPE(kInt8, S8);
TYPE(kInt16, S16);
TYPE(kInt32, S32);
TYPE(kInt64, S64);
TYPE(kUint8, U8);
TYPE(kUint16, U16);
TYPE(kUint32, U32);
TYPE(kUint64, U64);
TYPE(kHalf, F16);
TYPE(kFloat, F32);
TYPE(kDouble, F64);
TYPE(kBFloat16, BF16);

static_assert(int(xla_ffi::AttributeKind::kArray) == XLA_FFI_AttrType_ARRAY);
static_assert(int(xla_ffi::AttributeKind::kScalar) == XLA_FFI_AttrType_SCALAR);
static_assert(int(xla_ffi::AttributeKind::kString) == XLA_FFI_AttrType_STRING);
static_assert(xla_ffi::kMetadataExtension == XLA_FFI_Extension_Metadata);
static_assert(int(tfa::Code::kInvalidArgument) == XLA_FFI_Error_Code_INVALID_ARGUMENT);
static_assert(int(tfa::Code::kResourceExhausted) == XLA_FFI_Error_Code_RESOURCE_EXHAUSTED);
static_assert(int(tfa::Code::kUnimplemented) == XLA_FFI_Error_Code_UNIMPLEMENTED);
static_assert(int(tfa::Code::kInternal) == XLA_FFI_Error_Code_INTERNAL);
