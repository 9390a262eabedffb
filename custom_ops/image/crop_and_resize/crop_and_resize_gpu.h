// The GPU's algorithms, with the methods of CropAndResizeCpu. Each output has one writer.
#pragma once

#include "custom_ops/image/crop_and_resize/crop_and_resize_gpu_spread.h"
#include "custom_ops/image/crop_and_resize/crop_and_resize_math.h"
#include "custom_ops/runtime/algorithms/deferred.h"
#include "custom_ops/runtime/algorithms/gpu_access.h"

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
    GatherCrops(launcher, g, boxes, gradients, image_gradient);
  }
};

}  // namespace tfa
