// The instruction sets that `*_simd.cc` files are compiled for, and the choice among them.
#pragma once

#include <type_traits>

#include "custom_ops/runtime/core/platform.h"

namespace tfa {

enum class Isa { kBaseline, kAvx2, kAvx512 };

const char* Name(Isa isa);

// The best that this CPU runs.
Isa BestIsa();

// The best that the environment variable TF_ADDONS_MAX_ISA allows as well.
Isa ActiveIsa();

// Calls `visit` with `isa` as a constant that can be a template argument.
template <typename Visit>
decltype(auto) WithIsa([[maybe_unused]] Isa isa, Visit&& visit) {
#ifdef __x86_64__
  if (isa == Isa::kAvx512) return visit(std::integral_constant<Isa, Isa::kAvx512>{});
  if (isa == Isa::kAvx2) return visit(std::integral_constant<Isa, Isa::kAvx2>{});
#endif
  return visit(std::integral_constant<Isa, Isa::kBaseline>{});
}

}  // namespace tfa
