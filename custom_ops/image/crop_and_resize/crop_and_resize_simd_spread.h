// The image's gradient on the CPU, for crop_and_resize and roi_align.
#pragma once

#include "custom_ops/image/crop_and_resize/crop_and_resize_simd_order.h"
#include "custom_ops/runtime/core/threads.h"
#include "custom_ops/runtime/simd/rows.h"

namespace tfa {
namespace {

// Makes the commonest counts constants, so that their loops over channels vanish.
template <typename Visit>
TFA_INLINE void WithChannels(int64_t channels, const Visit& visit) {
  if (channels == 1) return visit(std::integral_constant<int64_t, 1>());
  if (channels == 3) return visit(std::integral_constant<int64_t, 3>());
  visit(channels);
}

// Adds `weight` times `from` to `to`, which hold at least one vector. Stores that cross a cache
// line are slow, so all but the outer two are aligned. Those overlap the others, with the same
// values.
template <typename W>
TFA_INLINE void AddToLongPixel(const W* from, W weight, int64_t channels, W* to) {
  using V = Vec<W>;
  const auto sum = [=](int64_t i) { return LoadRaw<V>(to + i) + weight * LoadRaw<V>(from + i); };
  const int64_t last = channels - kLanes<W>;
  const V head = sum(0), tail = sum(last);
  const int64_t first = kLanes<W> - reinterpret_cast<uintptr_t>(to) % sizeof(V) / sizeof(W);
#pragma GCC unroll 2
  for (int64_t i = first; i < last; i += kLanes<W>) StoreRaw(sum(i), to + i);
  StoreRaw(head, to);
  StoreRaw(tail, to + last);
}

// Adds `weight` times one row of a crop's gradient to one row of the image's.
template <typename W, typename Column, typename Channels>
__attribute__((flatten, noinline)) void SpreadRow(const W* gradients, const Column* columns,
                                                  int64_t count, Channels channels, W weight,
                                                  W* row) {
  for (int64_t x = 0; x < count; ++x, gradients += channels) {
    const Column column = columns[x];
    column.ForEachPixel([&](int64_t index, W across) {
      W* pixel = row + index * channels;
      const W share = weight * across;
      if (channels >= 8 * kLanes<W>) return AddToLongPixel(gradients, share, channels, pixel);
      ForColumns<W>(channels, [&](int64_t channel, auto lanes) {
        using V = decltype(lanes);
        StoreAs(LoadAs<V>(pixel + channel) + share * LoadAs<V>(gradients + channel),
                pixel + channel);
      });
    });
  }
}

// Each band of lines has one writer. Every pixel sums its terms in the RowOrder, so the height of
// the bands, which follows the number of threads, does not change a bit.
// `Columns(g, boxes).Of(box)` has the pixels of each column of a crop.
template <typename Columns, typename Geometry, typename W>
void SpreadCrops(const Threads& threads, const Geometry& g, Boxes<W> boxes, const W* gradients,
                 W* image_gradient) {
  if (g.batch == 0) return;
  const RowOrder order(g, boxes);
  const int64_t lines = g.batch * g.height, stride = g.width * g.channels;
  const int64_t least = BlockFor(ElementCount(g.crops_shape()) / lines + stride);
  const int64_t band = std::max(least, CeilDiv(lines, 8 * threads.count()));
  threads.For(lines, band, [&](int64_t begin, int64_t end) {
    Columns columns(g, boxes);
    // A line is cleared when it is first needed, so that it is still in cache.
    W* cleared = image_gradient + begin * stride;
    const auto clear_before = [&](int64_t line) {
      W* next = image_gradient + line * stride;
      if (next > cleared) std::fill(std::exchange(cleared, next), next, W{0});
    };
    const Range places = order.Touching({begin, end});
    for (int64_t place = places.begin; place < places.end; ++place) {
      const int64_t row = order[place], box = row / g.crop_height;
      RowsOf(g, boxes, box)[row % g.crop_height].ForEachPixel([&](int64_t y, W weight) {
        const int64_t line = boxes.images[box] * g.height + y;
        if (line < begin || line >= end) return;
        clear_before(line + 1);
        WithChannels(g.channels, [&](auto channels) {
          SpreadRow(gradients + row * g.crop_width * channels, columns.Of(box), g.crop_width,
                    channels, weight, image_gradient + line * stride);
        });
      });
    }
    clear_before(end);
  });
}

}  // namespace
}  // namespace tfa
