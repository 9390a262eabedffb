// The GPU's algorithms. None uses atomics: each output has one writer and a fixed order.
#pragma once

#include "custom_ops/image/resampler/radix_sort.h"
#include "custom_ops/image/resampler/sampling_math.h"

namespace tfa {

// The points of a batch, counted through all its images.
template <typename Q>
struct Points {
  using P = Wide<Q>;
  Sampling s;
  const Q* coordinates;

  TFA_HOST_DEVICE Point<P> At(int64_t i) const {
    if (s.layout == Layout::kXy) return {Widen(coordinates[2 * i]), Widen(coordinates[2 * i + 1])};
    if (s.layout == Layout::kIj) return {Widen(coordinates[2 * i + 1]), Widen(coordinates[2 * i])};
    const P column = i % s.columns, row = i % s.points / s.columns;
    if (s.layout == Layout::kFlow)
      return {column - Widen(coordinates[2 * i + 1]), row - Widen(coordinates[2 * i])};
    P transform[8];
    for (int k = 0; k < 8; ++k)
      transform[k] = Widen(coordinates[i / s.points * s.transform_stride + k]);
    return Project(transform, column, row);
  }

  TFA_HOST_DEVICE Cell<P> CellOf(int64_t i) const {
    const Point<P> point = At(i);
    return Locate(s, point.x, point.y);
  }
};

// One step for each element of the output.
template <typename T, typename Q>
struct SampleStep {
  Points<Q> points;
  const T* images;
  Fill<T> fill;
  T* output;

  TFA_HOST_DEVICE void operator()(int64_t element) const {
    const Sampling& s = points.s;
    const int64_t i = element / s.channels, c = element % s.channels;
    const T* image = images + i / s.points * s.image_size() + c;
    const auto cell = points.CellOf(i);
    Wide<T> sum = 0;
    for (int tap = 0; tap < 4; ++tap) {
      const int64_t pixel = TapPixel(s, tap, cell.column, cell.row);
      const T value = pixel < 0 ? fill[c] : image[pixel * s.channels];
      if (s.nearest) {
        output[element] = value;
        return;
      }
      const auto weight = TapWeight<Wide<T>>(tap, cell.dx, cell.dy);
      if (pixel >= 0 || weight != 0) sum += weight * Widen(value);
    }
    output[element] = Narrow<T>(sum);
  }
};

// One step for each point.
template <typename T, typename Q>
struct SlopeStep {
  Points<Q> points;
  const T *images, *upstream;
  Q* gradient;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const Sampling& s = points.s;
    const auto cell = points.CellOf(i);
    const T* image = images + i / s.points * s.image_size();
    Point<Wide<T>> sum = {};
    for (int64_t c = 0; c < s.channels; ++c) {
      Wide<T> v[4];
      for (int tap = 0; tap < 4; ++tap) {
        const int64_t pixel = TapPixel(s, tap, cell.column, cell.row);
        v[tap] = pixel < 0 ? 0 : Widen(image[pixel * s.channels + c]);
      }
      AddSlope(Widen(upstream[i * s.channels + c]), v[0], v[1], v[2], v[3], cell.dx, cell.dy, sum);
    }
    StoreSlope(s, points.At(i), cell.row == kOutside, sum, gradient + 2 * i);
  }
};

// Cells are numbered row by row, each image's from row and column -1.
TFA_HOST_DEVICE int64_t CellNumber(const Sampling& s, int64_t image, int64_t row, int64_t column) {
  return (image * (s.height + 1) + row + 1) * (s.width + 1) + column + 1;
}

TFA_HOST_DEVICE int64_t CellCount(const Sampling& s) { return CellNumber(s, s.batch, -1, -1); }

// The number of a point's cell. Points that touch no pixel come last.
template <typename Q>
struct CellKey {
  Points<Q> points;

  TFA_HOST_DEVICE int64_t operator()(int64_t i) const {
    const Sampling& s = points.s;
    const auto cell = points.CellOf(i);
    return cell.row == kOutside ? CellCount(s) : CellNumber(s, i / s.points, cell.row, cell.column);
  }
};

// One step for each cell, and one more: finds where its points start among the sorted ones.
template <typename Q>
struct CellStartStep {
  CellKey<Q> key;
  const uint32_t* sorted;
  uint32_t* starts;

  TFA_HOST_DEVICE void operator()(int64_t cell) const {
    int64_t low = 0, high = key.points.s.batch * key.points.s.points;
    while (low < high) {
      const int64_t middle = (low + high) / 2;
      if (key(sorted[middle]) < cell) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    starts[cell] = low;
  }
};

// One step for each element of the images: sums over the points of the cells that hold its pixel.
template <typename T, typename Q>
struct CollectStep {
  Points<Q> points;
  const uint32_t *sorted, *starts;
  const T* upstream;
  T* gradient;

  TFA_HOST_DEVICE void operator()(int64_t element) const {
    const Sampling& s = points.s;
    const int64_t pixel = element / s.channels, c = element % s.channels;
    const int64_t column = pixel % s.width, row = pixel / s.width % s.height;
    const int64_t image = element / s.image_size();
    Wide<T> sum = 0;
    for (int tap = 0; tap < (s.nearest ? 1 : 4); ++tap) {
      const int64_t number = CellNumber(s, image, row - (tap >> 1), column - (tap & 1));
      for (int64_t k = starts[number]; k < starts[number + 1]; ++k) {
        const int64_t i = sorted[k];
        const auto cell = points.CellOf(i);
        const Wide<T> weight = s.nearest ? 1 : TapWeight(tap, cell.dx, cell.dy);
        sum += weight * Widen(upstream[i * s.channels + c]);
      }
    }
    gradient[element] = Narrow<T>(sum);
  }
};

template <typename Launcher, typename T, typename Q>
void LaunchForward(const Launcher& launcher, const Sampling& s, const T* images,
                   const Q* coordinates, Fill<T> fill, T* output) {
  launcher.ForEach(s.output_size(), SampleStep<T, Q>{{s, coordinates}, images, fill, output});
}

template <typename Launcher, typename T, typename Q>
void LaunchForPoints(const Launcher& launcher, const Sampling& s, const T* images,
                     const Q* coordinates, const T* upstream, Q* gradient) {
  if (s.output_size() == 0) return launcher.Zero(gradient, s.batch * s.points * 2);
  launcher.ForEach(s.batch * s.points,
                   SlopeStep<T, Q>{{s, coordinates}, images, upstream, gradient});
}

// Sorting the points by cell turns the scatter into a gather.
template <typename Launcher, typename T, typename Q>
void LaunchForImages(const Launcher& launcher, const Sampling& s, const Q* coordinates,
                     const T* upstream, T* gradient) {
  const int64_t size = s.batch * s.image_size();
  if (s.output_size() == 0) return launcher.Zero(gradient, size);
  const CellKey<Q> key{{s, coordinates}};
  const uint32_t* sorted = SortedIndices(launcher, s.batch * s.points, key, CellCount(s));
  uint32_t* starts = launcher.template Scratch<uint32_t>(CellCount(s) + 1);
  launcher.ForEach(CellCount(s) + 1, CellStartStep<Q>{key, sorted, starts});
  launcher.ForEach(size, CollectStep<T, Q>{key.points, sorted, starts, upstream, gradient});
}

}  // namespace tfa
