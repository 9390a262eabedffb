// The CPU loop: a copy, unless the output has taken over the input, and then the paint.
#pragma once

#include "custom_ops/image/cutout/cutout_math.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/isa.h"

namespace tfa {

template <typename T>
void Paint(const Broadcast& layout, const T* paint, int64_t begin, int64_t end, T* to) {
  for (int64_t i = begin, count; i < end; i += count) {
    count = std::min(layout.stretch() - i % layout.stretch(), end - i);
    const T* source = paint + layout.Source(i);
    layout.step() == 0 ? std::fill_n(to + i, count, *source) : std::copy_n(source, count, to + i);
  }
}

template <typename T, typename Offset>
void CutRows(const Threads& threads, const CutoutStep<T, Offset>& step) {
  const ImageBatch& g = step.g.images;
  if (g.size() == 0) return;
  const int64_t length = g.row_size();
  threads.For(g.rows(), kImageBlock / sizeof(T) / length, [&](int64_t begin, int64_t end) {
    if (step.to != step.from)
      std::copy(step.from + begin * length, step.from + end * length, step.to + begin * length);
    for (int64_t image = begin / g.height; image * g.height < end; ++image) {
      const Range rows = step.Rows(image), columns = step.Columns(image);
      if (rows.begin >= rows.end || columns.begin >= columns.end) continue;
      const int64_t top = image * g.height;
      for (int64_t row = std::max(begin, top + rows.begin); row < std::min(end, top + rows.end);
           ++row) {
        Paint(step.g.paint, step.paint, row * length + columns.begin * g.channels,
              row * length + columns.end * g.channels, step.to);
      }
    }
  });
}

// The C library's copy has its own code for each instruction set.
template <Isa, typename T, typename Offset>
struct CutoutCpu {
  Threads threads;

  void Cut(const CutoutStep<T, Offset>& step) const { CutRows(threads, step); }
};

}  // namespace tfa
