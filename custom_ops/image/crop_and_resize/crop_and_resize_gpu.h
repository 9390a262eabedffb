// The GPU's algorithms, with the methods of CropAndResizeCpu. Each output has one writer.
#pragma once

#include "custom_ops/image/crop_and_resize/crop_and_resize_math.h"
#include "custom_ops/runtime/algorithms/deferred.h"
#include "custom_ops/runtime/algorithms/gpu_access.h"
#include "custom_ops/runtime/algorithms/sort.h"

namespace tfa {

// One channel of an image.
template <typename T, typename W = Wide<T>>
TFA_HOST_DEVICE Cell<W, W> CellAt(const CropGeometry& g, const T* image, int64_t index, Tap<W> y,
                                  Tap<W> x, int64_t channel) {
  const auto at = [&](int64_t row, int64_t column) {
    return Widen(image[((index * g.height + row) * g.width + column) * g.channels + channel]);
  };
  return {at(y.low, x.low),   at(y.low, x.high), at(y.high, x.low),
          at(y.high, x.high), y.fraction,        x.fraction};
}

// A share of the channels of one sample.
template <typename T, typename Shares, typename W = Wide<T>>
struct SampleStep {
  CropGeometry g;
  Shares shares;
  const T* image;
  Boxes<W> boxes;
  Deferred<W> fill;
  W* crops;
  Divisor by_width{g.crop_width}, by_height{g.crop_height};

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const auto share = shares.Of(step);
    const auto [line, column] = by_width.Split(share.item);
    const auto [box, row] = by_height.Split(line);
    const Tap<W> y = RowsOf(g, boxes, box)[row], x = ColumnsOf(g, boxes, box)[column];
    W* to = crops + share.item * g.channels;
    if (!y.inside() || !x.inside()) return share.ForEach([&](int, int64_t c) { to[c] = fill; });
    const int64_t index = boxes.images[box];
    // All loads come before any store, which might else have changed the image.
    W values[Shares::Share::kMost];
    share.ForEach([&](int k, int64_t c) {
      const auto cell = CellAt(g, image, index, y, x, c);
      values[k] = g.nearest ? cell.top_left : cell.Value();
    });
    share.ForEach([&](int k, int64_t c) { to[c] = values[k]; });
  }
};

// Every `lanes`-th element of one row of a crop.
template <typename T, typename W = Wide<T>>
struct PullStep {
  CropGeometry g;
  const T* image;
  Boxes<W> boxes;
  const W* gradients;
  int64_t lanes;
  Pull<W>* pulls;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const int64_t row = i / lanes, box = row / g.crop_height, length = g.crop_width * g.channels;
    const Tap<W> y = RowsOf(g, boxes, box)[row % g.crop_height];
    const Axis<W> columns = ColumnsOf(g, boxes, box);
    Pull<W> pull;
    for (int64_t j = i % lanes; y.inside() && j < length; j += lanes) {
      const Tap<W> x = columns[j / g.channels];
      if (!x.inside()) continue;
      pull.Add(gradients[row * length + j],
               CellAt(g, image, boxes.images[box], y, x, j % g.channels),
               Progress<W>(j / g.channels, g.crop_width));
    }
    pulls[i] = pull;
  }
};

// The pixels that a box may touch, by which a step passes over most boxes quickly.
struct alignas(16) Reach {
  float top, bottom, left, right;
};

template <typename W>
struct BoxAxes {
  Axis<W> rows, columns;
};

// The boxes sorted by image, with all that a pixel needs to know of them.
template <typename W>
struct BoxIndex {
  Sorted<const int32_t*> sorted;
  int64_t* starts;  // Where each image's boxes begin, and then their number.
  Reach* reaches;
  BoxAxes<W>* axes;
};

// One of the sorted boxes, or one image.
template <typename W>
struct IndexStep {
  CropGeometry g;
  Boxes<W> boxes;
  BoxIndex<W> index;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    if (const int64_t image = i - g.boxes; image >= 0) {
      index.starts[image] =
          Bisect(0, g.boxes, [&](int64_t k) { return index.sorted.KeyAt(k) >= image; });
      return;
    }
    const int64_t box = index.sorted.order[i];
    const Axis<W> rows = RowsOf(g, boxes, box), columns = ColumnsOf(g, boxes, box);
    index.axes[i] = {rows, columns};
    index.reaches[i] = {float(rows.lowest() - 1), float(rows.highest() + 1),
                        float(columns.lowest() - 1), float(columns.highest() + 1)};
  }
};

// A share of the channels of one pixel of the image.
template <typename W, typename Shares>
struct SpreadStep {
  CropGeometry g;
  Shares shares;
  BoxIndex<W> index;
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
    const BoxAxes<W> axes = index.axes[place];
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

template <typename Launcher, typename T>
struct CropAndResizeGpu {
  using W = Wide<T>;

  Launcher launcher;

  void Forward(const CropGeometry& g, const T* image, Boxes<W> boxes, Deferred<W> fill,
               W* crops) const {
    WithSharing<8>(g.channels, [&](auto shares) {
      launcher.ForEach(g.boxes * g.crop_height * g.crop_width * shares.steps,
                       SampleStep<T, decltype(shares)>{g, shares, image, boxes, fill, crops});
    });
  }

  void BoxesGradient(const CropGeometry& g, const T* image, Boxes<W> boxes, const W* gradients,
                     W* boxes_gradient) const {
    const int64_t lanes = std::clamp<int64_t>(g.crop_width * g.channels / 4, 1, 32);
    const int64_t count = g.boxes * g.crop_height * lanes;
    Pull<W>* pulls = launcher.template Scratch<Pull<W>>(count);
    launcher.ForEach(count, PullStep<T>{g, image, boxes, gradients, lanes, pulls});
    launcher.ForEach(g.boxes, SumPullsStep<W>{g, pulls, lanes, boxes_gradient});
  }

  void ImageGradient(const CropGeometry& g, Boxes<W> boxes, const W* gradients,
                     W* image_gradient) const {
    const BoxIndex<W> index{SortOnDevice(launcher, boxes.images, g.boxes, g.batch),
                            launcher.template Scratch<int64_t>(g.batch + 1),
                            launcher.template Scratch<Reach>(g.boxes),
                            launcher.template Scratch<BoxAxes<W>>(g.boxes)};
    launcher.ForEach(g.boxes + g.batch + 1, IndexStep<W>{g, boxes, index});
    WithSharing<8>(g.channels, [&](auto shares) {
      launcher.ForEach(
          g.batch * g.height * g.width * shares.steps,
          SpreadStep<W, decltype(shares)>{g, shares, index, gradients, image_gradient});
    });
  }
};

}  // namespace tfa
