// Histogram equalization on the CPU. Counting and looking up gain nothing from vectors.
#pragma once

#include "custom_ops/image/equalize/equalize_geometry.h"
#include "custom_ops/runtime/core/threads.h"

namespace tfa {

// Turns the counts of levels 0 to `top` into their new levels, unless too few pixels are below the
// highest level in use. Those share the new levels equally.
inline bool SpreadLevels(int64_t* table, int64_t top) {
  int64_t total = 0, highest = 0;
  for (int64_t level = 0; level <= top; ++level) {
    total += table[level];
    if (table[level] > 0) highest = table[level];
  }
  const int64_t per_level = (total - highest) / top;
  if (per_level == 0) return false;
  for (int64_t level = 0, below = per_level / 2; level <= top; ++level) {
    const int64_t count = table[level];
    table[level] = std::min(below / per_level, top);
    below += count;
  }
  return true;
}

[[noreturn]] inline void RefuseValue(double value, const Levels& levels) {
  Fail(Code::kInvalidArgument, "`image` must hold values from ", levels.low, " to ",
       levels.low + levels.top / levels.scale, ", got ", value,
       ". Give its `value_range`, or more `bins`.");
}

// Bytes take turns at this many tables. Each table then has one channel, and equal neighbours do
// not wait for each other's counts.
constexpr int kByteTables = 12;

// For one image without a range, whose channels divide kByteTables.
void EqualizeBytes(const Threads& threads, const Levels& levels, int64_t size, int64_t channels,
                   const uint8_t* from, uint8_t* to);

// Fractions that are all below 2 are on some scale of their own, which only the caller knows.
template <typename T>
void RequireLevels(const T* image, int64_t size) {
  bool has_fractions = false;
  for (int64_t i = 0; i < size; ++i) {
    const Wide<T> value = Widen(image[i]);
    if (!(std::abs(value) < 2)) return;
    has_fractions |= value != static_cast<int>(value);
  }
  Require(!has_fractions,
          "`image` holds only fractions of the first two levels. Give its `value_range`, such as "
          "(0, 1).");
}

// One channel of one image, whose values are `stride` apart.
template <typename T>
void EqualizePlane(const Levels& levels, int64_t pixels, int64_t stride, const T* from, T* to) {
  using W = Wide<T>;
  const W low = levels.low, scale = levels.scale, top = levels.top;
  const int64_t end = pixels * stride;
  // With fewer pixels than levels nothing changes, so the table is never larger than the image.
  std::vector<int64_t> table(pixels > levels.top ? levels.top + 1 : 0);
  for (int64_t i = 0; i < end; i += stride) {
    const W place = (Widen(from[i]) - low) * scale;
    if (!(place > -1 && place < top + 1)) RefuseValue(Widen(from[i]), levels);
    if (!table.empty()) ++table[static_cast<int64_t>(std::rint(std::clamp<W>(place, 0, top)))];
  }
  if (table.empty() || !SpreadLevels(table.data(), levels.top)) {
    for (int64_t i = 0; i < end; i += stride) to[i] = from[i];
    return;
  }
  // Between levels the table is interpolated, and beyond its ends values keep their distance.
  for (int64_t i = 0; i < end; i += stride) {
    const W place = (Widen(from[i]) - low) * scale, within = std::clamp<W>(place, 0, top);
    const int64_t level = std::min<int64_t>(within, levels.top - 1);
    const W moved = table[level] + (within - level) * (table[level + 1] - table[level]);
    to[i] = Narrow<T>(low + (moved + (place - within)) / scale);
  }
}

// `to` may be `from`.
template <typename T>
void Equalize(const Threads& threads, const ImageBatch& g, const Levels& levels, const T* from,
              T* to) {
  if (g.size() == 0) return;
  const int64_t pixels = g.height * g.width, size = pixels * g.channels;
  // The threads share out the images or, if those are few, the work on each.
  const bool few = g.batch < threads.count();
  const Threads inner = few ? threads : Threads();
  threads.For(g.batch, few ? g.batch : kImageBlock / sizeof(T) / size,
              [&](int64_t begin, int64_t end) {
                for (int64_t start = begin * size; start < end * size; start += size) {
                  if constexpr (std::is_same_v<T, uint8_t>) {
                    if (!levels.has_range && kByteTables % g.channels == 0) {
                      EqualizeBytes(inner, levels, size, g.channels, from + start, to + start);
                      continue;
                    }
                  }
                  if (!std::is_integral_v<T> && !levels.has_range)
                    RequireLevels(from + start, size);
                  inner.For(g.channels, kImageBlock / pixels, [&](int64_t first, int64_t last) {
                    for (int64_t i = start + first; i < start + last; ++i)
                      EqualizePlane(levels, pixels, g.channels, from + i, to + i);
                  });
                }
              });
}

}  // namespace tfa
