// The C API calls back through plain functions, so each op and kernel needs one of its own.
#pragma once

#include <array>
#include <utility>

namespace tfa {

// Slot<0>::Call, Slot<1>::Call, ... An op or kernel beyond them stays unregistered.
template <template <size_t> class Slot, size_t... kIndex>
constexpr auto Slots(std::index_sequence<kIndex...>) {
  return std::array{&Slot<kIndex>::Call...};
}

}  // namespace tfa
