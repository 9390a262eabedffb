// The GPU's algorithms, with the methods of CropCpu. None of them uses an atomic.
#pragma once

#include "custom_ops/image/crop_and_resize/crop_math.h"
#include "custom_ops/runtime/gather/sort.h"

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

// One element of the crops.
template <typename T, typename W = Wide<T>>
struct SampleStep {
  CropGeometry g;
  const T* image;
  Boxes<W> boxes;
  W fill;
  W* crops;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const int64_t sample = i / g.channels, row = sample / g.crop_width, box = row / g.crop_height;
    const Tap<W> y = RowsOf(g, boxes, box)[row % g.crop_height];
    const Tap<W> x = ColumnsOf(g, boxes, box)[sample % g.crop_width];
    if (y.inside() && x.inside()) {
      const auto cell = CellAt(g, image, boxes.images[box], y, x, i % g.channels);
      crops[i] = g.nearest ? cell.top_left : cell.Value();
    } else {
      crops[i] = fill;
    }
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

// One channel of a few neighbouring pixels of the image, which share the search through its boxes.
template <typename W>
struct SpreadStep {
  static constexpr int64_t kPixels = 8;

  CropGeometry g;
  Boxes<W> boxes;
  const int64_t* order;
  const W* gradients;
  W* image_gradient;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const int64_t channel = i % g.channels, runs = CeilDiv(g.width, kPixels);
    const int64_t first = i / g.channels % runs * kPixels, line = i / g.channels / runs;
    const Range run{first, std::min(first + kPixels, g.width)};
    W sums[kPixels] = {};
    const Range own = BoxesIn(line / g.height, g, boxes, order);
    for (int64_t j = own.begin; j < own.end; ++j)
      AddBox(order[j], line % g.height, run, channel, sums);
    for (int64_t x = run.begin; x < run.end; ++x)
      image_gradient[(line * g.width + x) * g.channels + channel] = sums[x - first];
  }

  TFA_HOST_DEVICE void AddBox(int64_t box, int64_t row, Range run, int64_t channel, W* sums) const {
    const Axis<W> rows = RowsOf(g, boxes, box);
    const Range ys = rows.Touching({row, row + 1});
    if (ys.begin == ys.end) return;
    const Axis<W> columns = ColumnsOf(g, boxes, box);
    const Range xs = columns.Touching(run);
    for (int64_t y = ys.begin; y < ys.end; ++y) {
      const Tap<W> down = rows[y];
      if (row != down.low && row != down.high) continue;
      const W weight = row == down.low ? 1 - down.fraction : down.fraction;
      for (int64_t x = xs.begin; x < xs.end; ++x) {
        const W gradient =
            gradients[((box * g.crop_height + y) * g.crop_width + x) * g.channels + channel];
        const auto add = [&](int64_t column, W share) {
          if (column >= run.begin && column < run.end) sums[column - run.begin] += share * gradient;
        };
        const Tap<W> tap = columns[x];
        add(tap.low, weight * (1 - tap.fraction));
        if (tap.high != tap.low) add(tap.high, weight * tap.fraction);
      }
    }
  }
};

template <typename Launcher, typename T>
struct CropGpu {
  using W = Wide<T>;

  Launcher launcher;

  void Forward(const CropGeometry& g, const T* image, Boxes<W> boxes, W fill, W* crops) const {
    launcher.ForEach(ElementCount(g.crops_shape()), SampleStep<T>{g, image, boxes, fill, crops});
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
    const int64_t* order = SortOnDevice(launcher, boxes.images, g.boxes);
    launcher.ForEach(g.batch * g.height * CeilDiv(g.width, SpreadStep<W>::kPixels) * g.channels,
                     SpreadStep<W>{g, boxes, order, gradients, image_gradient});
  }
};

}  // namespace tfa
