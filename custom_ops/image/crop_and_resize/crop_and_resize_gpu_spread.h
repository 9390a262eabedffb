// The image's gradient on a GPU, for crop_and_resize and roi_align. Each pixel gathers its terms.
#pragma once

#include "custom_ops/image/crop_and_resize/crop_and_resize_math.h"
#include "custom_ops/runtime/algorithms/gpu_access.h"
#include "custom_ops/runtime/algorithms/sort.h"

namespace tfa {

// The pixels that a box may touch, by which a step passes over most boxes quickly.
struct alignas(16) Reach {
  float top, bottom, left, right;
};

template <typename Geometry, typename W>
struct BoxAxes {
  AxisOf<Geometry, W> rows, columns;
};

// The boxes sorted by image, with all that a pixel needs to know of them.
template <typename Geometry, typename W>
struct BoxIndex {
  Sorted<const int32_t*> sorted;
  int64_t* starts;  // Where each image's boxes begin, and then their number.
  Reach* reaches;
  BoxAxes<Geometry, W>* axes;
};

// One of the sorted boxes, or one image.
template <typename Geometry, typename W>
struct IndexStep {
  Geometry g;
  Boxes<W> boxes;
  BoxIndex<Geometry, W> index;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    if (const int64_t image = i - g.boxes; image >= 0) {
      index.starts[image] =
          Bisect(0, g.boxes, [&](int64_t k) { return index.sorted.KeyAt(k) >= image; });
      return;
    }
    const int64_t box = index.sorted.order[i];
    const auto rows = RowsOf(g, boxes, box), columns = ColumnsOf(g, boxes, box);
    index.axes[i] = {rows, columns};
    index.reaches[i] = {float(rows.lowest() - 1), float(rows.highest() + 1),
                        float(columns.lowest() - 1), float(columns.highest() + 1)};
  }
};

// A share of the channels of one pixel of the image.
template <typename Geometry, typename W, typename Shares>
struct SpreadStep {
  Geometry g;
  Shares shares;
  BoxIndex<Geometry, W> index;
  const W* gradients;
  W* image_gradient;
  Divisor by_width{g.width}, by_height{g.height};

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const auto share = shares.Of(step);
    const auto [line, column] = by_width.Split(share.item);
    const auto [image, row] = by_height.Split(line);
    const float y = row, x = column;
    W sums[Shares::Share::kMost] = {};
    for (int64_t i = index.starts[image], end = index.starts[image + 1]; i < end; ++i) {
      const Reach reach = index.reaches[i];
      if ((y >= reach.top) & (y <= reach.bottom) & (x >= reach.left) & (x <= reach.right))
        AddBox(i, row, column, share, sums);
    }
    share.ForEach(
        [&](int k, int64_t c) { image_gradient[share.item * share.channels + c] = sums[k]; });
  }

  // A small box gives one pixel hundreds of samples, so the inner loop has no branch.
  TFA_HOST_DEVICE void AddBox(int64_t place, int64_t row, int64_t column,
                              const typename Shares::Share& share, W* sums) const {
    const BoxAxes<Geometry, W> axes = index.axes[place];
    const Range ys = axes.rows.Touching(row), xs = axes.columns.Touching(column);
    const int64_t first_line = index.sorted.order[place] * g.crop_height;
    for (int32_t y = ys.begin; y < int32_t(ys.end); ++y) {
      const W down = axes.rows.WeightOf(y, row);
      const W* from = gradients + ((first_line + y) * g.crop_width + xs.begin) * share.channels;
      TFA_UNROLL_BY_4
      for (int32_t x = xs.begin; x < int32_t(xs.end); ++x, from += share.channels) {
        const W weight = down * axes.columns.WeightOf(x, column);
        share.ForEach([&](int k, int64_t c) { sums[k] += weight * from[c]; });
      }
    }
  }
};

template <typename Launcher, typename Geometry, typename W>
void GatherCrops(const Launcher& launcher, const Geometry& g, Boxes<W> boxes, const W* gradients,
                 W* image_gradient) {
  const BoxIndex<Geometry, W> index{SortOnDevice(launcher, boxes.images, g.boxes, g.batch),
                                    launcher.template Scratch<int64_t>(g.batch + 1),
                                    launcher.template Scratch<Reach>(g.boxes),
                                    launcher.template Scratch<BoxAxes<Geometry, W>>(g.boxes)};
  launcher.ForEach(g.boxes + g.batch + 1, IndexStep<Geometry, W>{g, boxes, index});
  WithSharing<8>(g.channels, [&](auto shares) {
    launcher.ForEach(
        g.batch * g.height * g.width * shares.steps,
        SpreadStep<Geometry, W, decltype(shares)>{g, shares, index, gradients, image_gradient});
  });
}

}  // namespace tfa
