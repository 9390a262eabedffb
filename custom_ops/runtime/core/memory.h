// Advice to the system about the memory of tensors. It never changes their contents.
#pragma once

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#endif

#include <cstdint>
#include <cstdio>
#include <cstring>

namespace tfa {

#if defined(__linux__) && defined(MADV_HUGEPAGE)
// Only about the huge pages that lie wholly within the bytes. A refusal changes nothing.
inline void AdviseOnHugePages(const void* data, int64_t bytes, int advice) {
  constexpr uintptr_t kHugePage = 2 << 20;
  const uintptr_t start = reinterpret_cast<uintptr_t>(data);
  const uintptr_t first = (start + kHugePage - 1) / kHugePage * kHugePage;
  const uintptr_t last = (start + bytes) / kHugePage * kHugePage;
  if (first < last) madvise(reinterpret_cast<void*>(first), last - first, advice);
}

// A large tensor is often fresh memory, and faulting that in 4 KiB at a time takes longer than most
// kernels do. Many systems give huge pages only to those who ask.
inline void PreferHugePages(const void* data, int64_t bytes) {
  AdviseOnHugePages(data, bytes, MADV_HUGEPAGE);
}

// For memory that is in use already, at the cost of copying it. Linux would do so even where huge
// pages are switched off, so this looks first.
inline void MoveToHugePages(const void* data, int64_t bytes) {
  constexpr int kCollapse = 25;  // MADV_COLLAPSE of Linux 6.1, which older headers lack.
  std::FILE* file = std::fopen("/sys/kernel/mm/transparent_hugepage/enabled", "re");
  if (file == nullptr) return;
  char setting[64];
  const bool is_on = std::fgets(setting, sizeof(setting), file) && !std::strstr(setting, "[never]");
  std::fclose(file);
  if (is_on) AdviseOnHugePages(data, bytes, kCollapse);
}
#else
inline void PreferHugePages(const void*, int64_t) {}
inline void MoveToHugePages(const void*, int64_t) {}
#endif

}  // namespace tfa
