#include "custom_ops/runtime/core/library.h"

namespace tfa {

// The CUDA libraries have their own.
__attribute__((weak)) void DeclareSelfTest(Library&) {}

const Library* TfaLibrary() {
  // Never freed, since a host may call a kernel while the process ends.
  static const Library* const library = [] {
    Library* declared = new Library;
    Declare(*declared);
    DeclareSelfTest(*declared);
    return declared;
  }();
  return library;
}

}  // namespace tfa
