// The GPU's algorithms, with the methods of CropAndResizeCpu. Each output has one writer.
#pragma once

#include "custom_ops/image/crop_and_resize/crop_and_resize_math.h"
#include "custom_ops/runtime/algorithms/gpu_access.h"
#include "custom_ops/runtime/algorithms/sort.h"

namespace tfa {

using Share = ChannelShare<8>;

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
template <typename T, typename W = Wide<T>>
struct SampleStep {
  CropGeometry g;
  const T* image;
  Boxes<W> boxes;
  W fill;
  W* crops;

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const Share share(step, g.channels);
    const int64_t row = share.item / g.crop_width, box = row / g.crop_height;
    const Tap<W> y = RowsOf(g, boxes, box)[row % g.crop_height];
    const Tap<W> x = ColumnsOf(g, boxes, box)[share.item % g.crop_width];
    W* to = crops + share.item * g.channels;
    if (!y.inside() || !x.inside()) return share.ForEach([&](int, int64_t c) { to[c] = fill; });
    const int64_t index = boxes.images[box];
    // All loads come before any store, which might else have changed the image.
    W values[Share::kMost];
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

// The part of `order`, the boxes sorted by image, that belongs to one image.
template <typename W>
TFA_HOST_DEVICE Range BoxesIn(int64_t image, const CropGeometry& g, Boxes<W> boxes,
                              const uint32_t* order) {
  return {Bisect(0, g.boxes, [&](int64_t i) { return boxes.images[order[i]] >= image; }),
          Bisect(0, g.boxes, [&](int64_t i) { return boxes.images[order[i]] > image; })};
}

// The pixels that a box may touch, by which a step passes over most boxes quickly.
struct alignas(16) Reach {
  float top, bottom, left, right;
};

// One of the sorted boxes.
template <typename W>
struct ReachStep {
  CropGeometry g;
  Boxes<W> boxes;
  const uint32_t* order;
  Reach* reaches;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const Axis<W> rows = RowsOf(g, boxes, order[i]), columns = ColumnsOf(g, boxes, order[i]);
    reaches[i] = {float(rows.lowest() - 1), float(rows.highest() + 1), float(columns.lowest() - 1),
                  float(columns.highest() + 1)};
  }
};

// A share of the channels of one pixel of the image.
template <typename W>
struct SpreadStep {
  CropGeometry g;
  Boxes<W> boxes;
  const uint32_t* order;
  const Reach* reaches;
  const W* gradients;
  W* image_gradient;

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const Share share(step, g.channels);
    const int64_t line = share.item / g.width, row = line % g.height, column = share.item % g.width;
    const float y = row, x = column;
    W sums[Share::kMost] = {};
    const Range own = BoxesIn(line / g.height, g, boxes, order);
    for (int64_t i = own.begin; i < own.end; ++i) {
      const Reach reach = reaches[i];
      if ((y >= reach.top) & (y <= reach.bottom) & (x >= reach.left) & (x <= reach.right))
        AddBox(order[i], row, column, share, sums);
    }
    share.ForEach([&](int k, int64_t c) { image_gradient[share.item * g.channels + c] = sums[k]; });
  }

  TFA_HOST_DEVICE void AddBox(int64_t box, int64_t row, int64_t column, const Share& share,
                              W* sums) const {
    const Axis<W> rows = RowsOf(g, boxes, box), columns = ColumnsOf(g, boxes, box);
    const Range ys = rows.Touching({row, row + 1}), xs = columns.Touching({column, column + 1});
    for (int64_t y = ys.begin; y < ys.end; ++y) {
      const Tap<W> down = rows[y];
      if (!down.Touches(row)) continue;
      for (int64_t x = xs.begin; x < xs.end; ++x) {
        const Tap<W> across = columns[x];
        if (!across.Touches(column)) continue;
        const W weight = down.WeightOf(row) * across.WeightOf(column);
        const W* from = gradients + ((box * g.crop_height + y) * g.crop_width + x) * g.channels;
        share.ForEach([&](int k, int64_t c) { sums[k] += weight * from[c]; });
      }
    }
  }
};

template <typename Launcher, typename T>
struct CropAndResizeGpu {
  using W = Wide<T>;

  Launcher launcher;

  void Forward(const CropGeometry& g, const T* image, Boxes<W> boxes, W fill, W* crops) const {
    launcher.ForEach(g.boxes * g.crop_height * g.crop_width * Share::StepsPerItem(g.channels),
                     SampleStep<T>{g, image, boxes, fill, crops});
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
    const uint32_t* order = SortOnDevice(launcher, boxes.images, g.boxes, g.batch);
    Reach* reaches = launcher.template Scratch<Reach>(g.boxes);
    launcher.ForEach(g.boxes, ReachStep<W>{g, boxes, order, reaches});
    launcher.ForEach(g.batch * g.height * g.width * Share::StepsPerItem(g.channels),
                     SpreadStep<W>{g, boxes, order, reaches, gradients, image_gradient});
  }
};

}  // namespace tfa
