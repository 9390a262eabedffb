// What new libstdc++ headers refer to and manylinux2014's system libraries lack.
extern "C" {
__attribute__((visibility("hidden"))) char __libc_single_threaded = 0;
}

#include <new>
#include <stdexcept>

#ifdef __GLIBCXX__
namespace std {

void __throw_bad_array_new_length() { throw bad_alloc(); }
void __throw_out_of_range_fmt(const char* format, ...) { throw out_of_range(string(format)); }

// CUB's headers bring in these two, and nvcc the sized delete.
runtime_error::runtime_error(const char* what) : runtime_error(string(what)) {}
void ios_base_library_init() {}

}  // namespace std

void operator delete(void* block, std::size_t) noexcept { operator delete(block); }

extern "C" __attribute__((visibility("hidden"))) void __cxa_throw_bad_array_new_length() {
  throw std::bad_alloc();
}
#endif
