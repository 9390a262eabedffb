// Functions that new libstdc++ headers call and manylinux2014's libstdc++ lacks.
#include <new>
#include <stdexcept>

#ifdef __GLIBCXX__
namespace std {

void __throw_bad_array_new_length() { throw bad_alloc(); }
void __throw_out_of_range_fmt(const char* format, ...) { throw out_of_range(format); }

}  // namespace std
#endif
