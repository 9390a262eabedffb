// A PluggableDevice of type GPU. Its memory is the host's, but protected, so that code which reads
// it from the host crashes as it would on a real one. All its work is done at once, in order.
#include <sys/mman.h>

#include <atomic>
#include <cstring>
#include <mutex>

#include "tensorflow/c/experimental/stream_executor/stream_executor.h"

namespace {

constexpr size_t kBytes = size_t{1} << 30;
char* const memory = static_cast<char*>(
    mmap(nullptr, kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));

}  // namespace

// The memory is open while it has any users.
extern "C" void AddUsersOfFakeGpu(int count) {
  static std::mutex mutex;
  static int users = 0;
  const std::lock_guard lock(mutex);
  users += count;
  mprotect(memory, kBytes, users > 0 ? PROT_READ | PROT_WRITE : PROT_NONE);
}

static std::atomic<int> waits = 0;

// A launcher reports each read that would wait for a real stream.
extern "C" void CountWaitOfFakeGpu() { ++waits; }
extern "C" int TakeWaitsOfFakeGpu() { return waits.exchange(0); }

namespace {

constexpr auto kNothing = [](auto...) {};

void* Address(const void* host) { return const_cast<void*>(host); }
void* Address(const SP_DeviceMemoryBase* device) { return device->opaque; }

constexpr auto kCopy = [](const SP_Device*, auto* to, auto* from, uint64_t size, TF_Status*) {
  AddUsersOfFakeGpu(1);
  memmove(Address(to), Address(from), size);
  AddUsersOfFakeGpu(-1);
};
constexpr auto kCopyOnStream = [](const SP_Device* device, SP_Stream, auto* to, auto* from,
                                  uint64_t size,
                                  TF_Status* status) { kCopy(device, to, from, size, status); };

// TensorFlow's allocator keeps what it gets, so nothing is ever given back.
void Allocate(const SP_Device*, uint64_t size, int64_t, SP_DeviceMemoryBase* block) {
  static std::atomic<size_t> used = 0;
  const size_t start = used.fetch_add((size + 255) / 256 * 256);
  *block = {SP_DEVICE_MEMORY_BASE_STRUCT_SIZE, nullptr,
            start + size <= kBytes ? memory + start : nullptr, size, 0};
}

void AddMemory(SP_StreamExecutor& e) {
  e.allocate = Allocate;
  e.deallocate = kNothing;
  e.host_memory_allocate = [](const SP_Device*, uint64_t size) { return aligned_alloc(256, size); };
  e.host_memory_deallocate = [](const SP_Device*, void* block) { free(block); };
  e.get_allocator_stats = [](auto...) -> TF_Bool { return false; };
  e.device_memory_usage = [](const SP_Device*, int64_t* available, int64_t* total) -> TF_Bool {
    *available = *total = kBytes;
    return true;
  };
  e.memcpy_dtoh = kCopyOnStream, e.memcpy_htod = kCopyOnStream, e.memcpy_dtod = kCopyOnStream;
  e.sync_memcpy_dtoh = kCopy, e.sync_memcpy_htod = kCopy, e.sync_memcpy_dtod = kCopy;
  e.mem_zero = [](auto...) { abort(); };
  e.memset = [](auto...) { abort(); };
  e.memset32 = [](auto...) { abort(); };
}

void AddStreams(SP_StreamExecutor& e) {
  constexpr auto kCreate = [](const SP_Device*, auto** handle, TF_Status*) {
    *handle = reinterpret_cast<std::remove_pointer_t<decltype(handle)>>(new char);
  };
  e.create_stream = kCreate, e.create_event = kCreate, e.create_timer = kCreate;
  e.destroy_stream = kNothing, e.destroy_event = kNothing, e.destroy_timer = kNothing;
  e.create_stream_dependency = kNothing, e.get_stream_status = kNothing;
  e.record_event = kNothing, e.wait_for_event = kNothing, e.block_host_for_event = kNothing;
  e.start_timer = kNothing, e.stop_timer = kNothing;
  e.block_host_until_done = kNothing, e.synchronize_all_activity = kNothing;
  e.get_event_status = [](auto...) { return SE_EVENT_COMPLETE; };
  e.host_callback = [](const SP_Device*, SP_Stream, SE_StatusCallbackFn call, void* x) -> TF_Bool {
    TF_Status* status = TF_NewStatus();
    call(x, status);
    TF_DeleteStatus(status);
    return true;
  };
}

}  // namespace

void SE_InitPlugin(SE_PlatformRegistrationParams* params, TF_Status*) {
  params->destroy_platform = kNothing, params->destroy_platform_fns = kNothing;
  SP_Platform& platform = *params->platform;
  platform.name = "FAKE", platform.type = "GPU";
  platform.use_bfc_allocator = platform.force_memory_growth = true;
  SP_PlatformFns& f = *params->platform_fns;
  f.get_device_count = [](const SP_Platform*, int* count, TF_Status*) { *count = 1; };
  f.create_device = [](const SP_Platform*, SE_CreateDeviceParams* device, TF_Status*) {
    device->device->ordinal = device->ordinal;
  };
  f.create_stream_executor = [](const SP_Platform*, SE_CreateStreamExecutorParams* p, TF_Status*) {
    AddMemory(*p->stream_executor);
    AddStreams(*p->stream_executor);
  };
  f.create_device_fns = kNothing, f.create_timer_fns = kNothing;
  f.destroy_device = kNothing, f.destroy_device_fns = kNothing;
  f.destroy_stream_executor = kNothing, f.destroy_timer_fns = kNothing;
}
