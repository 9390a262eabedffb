// The CPU loops, for float and double.
#pragma once

#include "custom_ops/image/distance_transform/distance_math.h"
#include "custom_ops/runtime/isa.h"
#include "custom_ops/runtime/threads.h"

namespace tfa {

template <Isa kIsa, typename W>
void DistanceOnCpu(const Threads& threads, const Planes& planes, const uint8_t* images,
                   W* distances);

}  // namespace tfa
