// Philox4x32-10 (Salmon et al., "Parallel random numbers: as easy as 1, 2, 3", 2011).
#pragma once

#include <array>
#include <cstdint>

namespace tfa {

// The 128 random bits at `position` of a stream. Seeds are laid out as in TensorFlow's random ops.
inline std::array<uint64_t, 2> Philox(uint64_t seed, uint64_t seed2, uint64_t position) {
  uint32_t a = position, b = position >> 32, c = seed2, d = seed2 >> 32;
  uint32_t low_key = seed, high_key = seed >> 32;
  for (int round = 0; round < 10; ++round, low_key += 0x9e3779b9, high_key += 0xbb67ae85) {
    const uint64_t first = uint64_t{0xd2511f53} * a, second = uint64_t{0xcd9e8d57} * c;
    a = second >> 32 ^ b ^ low_key;
    b = second;
    c = first >> 32 ^ d ^ high_key;
    d = first;
  }
  return {a | uint64_t{b} << 32, c | uint64_t{d} << 32};
}

}  // namespace tfa
