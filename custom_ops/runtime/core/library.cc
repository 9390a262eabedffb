#include "custom_ops/runtime/core/library.h"

namespace tfa {

const Library* TfaLibrary() {
  // Never freed, since a host may call a kernel while the process ends.
  static const Library* const library = [] {
    Library* declared = new Library;
    Declare(*declared);
    return declared;
  }();
  return library;
}

}  // namespace tfa
