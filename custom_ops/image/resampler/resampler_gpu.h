// The GPU's algorithms, with the methods of ResamplerCpu. Each output has one writer and a fixed
// order.
#pragma once

#include "custom_ops/image/resampler/resampler_math.h"
#include "custom_ops/runtime/algorithms/gpu_access.h"
#include "custom_ops/runtime/algorithms/long_sums.h"
#include "custom_ops/runtime/algorithms/sort.h"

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

// A share of the channels of one point.
template <typename T, typename Q>
struct SampleStep {
  Points<Q> points;
  const T* images;
  Fill<T> fill;
  T* output;

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const Sampling& s = points.s;
    const ChannelShare share(step, s.channels);
    const T* image = images + share.item / s.points * s.image_size();
    T* to = output + share.item * s.channels;
    const auto cell = points.CellOf(share.item);
    const auto read = [&](int64_t pixel, int64_t c) {
      return pixel < 0 ? fill[c] : image[pixel * s.channels + c];
    };
    if (s.nearest) {
      const int64_t pixel = TapPixel(s, 0, cell.column, cell.row);
      return share.ForEach([&](int, int64_t c) { to[c] = read(pixel, c); });
    }
    Wide<T> sums[share.kMost] = {};
    TFA_UNROLL
    for (int tap = 0; tap < 4; ++tap) {
      const int64_t pixel = TapPixel(s, tap, cell.column, cell.row);
      const auto weight = TapWeight<Wide<T>>(tap, cell.dx, cell.dy);
      if (pixel >= 0 || weight != 0)
        share.ForEach([&](int k, int64_t c) { sums[k] += weight * Widen(read(pixel, c)); });
    }
    share.ForEach([&](int k, int64_t c) { to[c] = Narrow<T>(sums[k]); });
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

  TFA_HOST_DEVICE int64_t operator[](int64_t i) const {
    const Sampling& s = points.s;
    const auto cell = points.CellOf(i);
    return cell.row == kOutside ? CellCount(s) : CellNumber(s, i / s.points, cell.row, cell.column);
  }
};

// Where a cell's points lie among the sorted ones.
struct alignas(8) Members {
  uint32_t begin, end;
};

// One sorted point, which may be the first of its cell. Cells without points keep their zeros.
template <typename Q>
struct MembersStep {
  CellKey<Q> keys;
  const uint32_t* sorted;
  Members* members;

  TFA_HOST_DEVICE void operator()(int64_t k) const {
    const int64_t cell = keys[sorted[k]], before = k > 0 ? keys[sorted[k - 1]] : -1;
    if (cell != before) members[cell].begin = k;
    if (cell != before && k > 0) members[before].end = k;
    if (k + 1 == keys.points.s.batch * keys.points.s.points) members[cell].end = k + 1;
  }
};

// What the sorted points give to the pixels of their cells.
template <typename T, typename Q>
struct Gifts {
  Points<Q> points;
  const uint32_t* sorted;
  const T* upstream;
  Wide<T>* of_runs;  // By run, tap and channel.

  TFA_HOST_DEVICE int taps() const { return points.s.nearest ? 1 : 4; }

  TFA_HOST_DEVICE Wide<T>* OfRun(int64_t run, int tap) const {
    return of_runs + (run * taps() + tap) * points.s.channels;
  }

  TFA_HOST_DEVICE void Add(int64_t place, int tap, const ChannelShare<>& share,
                           Wide<T>* sums) const {
    const int64_t i = sorted[place];
    const auto cell = points.CellOf(i);
    const Wide<T> weight = points.s.nearest ? 1 : TapWeight(tap, cell.dx, cell.dy);
    share.ForEach(
        [&](int k, int64_t c) { sums[k] += weight * Widen(upstream[i * share.channels + c]); });
  }
};

// A share of the channels of one tap of one run.
template <typename T, typename Q>
struct SumRunStep {
  Gifts<T, Q> gifts;

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const ChannelShare share(step, gifts.points.s.channels);
    const int64_t run = share.item / gifts.taps(), tap = share.item % gifts.taps();
    const Range places = ItemsOfRun(run);
    const CellKey<Q> keys{gifts.points};
    const int64_t cell = keys[gifts.sorted[places.begin]];
    if (cell == CellCount(gifts.points.s) || cell != keys[gifts.sorted[places.end - 1]]) return;
    Wide<T> sums[share.kMost] = {};
    for (int64_t k = places.begin; k < places.end; ++k) gifts.Add(k, tap, share, sums);
    share.ForEach([&](int k, int64_t c) { gifts.OfRun(run, tap)[c] = sums[k]; });
  }
};

// A share of the channels of one pixel: sums over the points of the cells that hold it.
template <typename T, typename Q>
struct CollectStep {
  Gifts<T, Q> gifts;
  const Members* members;
  T* gradient;

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const Sampling& s = gifts.points.s;
    const ChannelShare share(step, s.channels);
    const int64_t line = share.item / s.width, column = share.item % s.width;
    const int64_t image = line / s.height, row = line % s.height;
    Wide<T> sums[share.kMost] = {};
    for (int tap = 0; tap < gifts.taps(); ++tap) {
      const Members own = members[CellNumber(s, image, row - (tap >> 1), column - (tap & 1))];
      ForItemsAndRuns(
          {own.begin, own.end}, [&](int64_t place) { gifts.Add(place, tap, share, sums); },
          [&](int64_t run) {
            share.ForEach([&](int k, int64_t c) { sums[k] += gifts.OfRun(run, tap)[c]; });
          });
    }
    share.ForEach(
        [&](int k, int64_t c) { gradient[share.item * s.channels + c] = Narrow<T>(sums[k]); });
  }
};

template <typename Launcher, typename T, typename Q>
struct ResamplerGpu {
  Launcher launcher;

  void Forward(const Sampling& s, const T* images, const Q* coordinates, Fill<T> fill,
               T* output) const {
    launcher.ForEach(s.batch * s.points * ChannelShare<>::StepsPerItem(s.channels),
                     SampleStep<T, Q>{{s, coordinates}, images, fill, output});
  }

  void ForPoints(const Sampling& s, const T* images, const Q* coordinates, const T* upstream,
                 Q* gradient) const {
    if (s.output_size() == 0) return launcher.Zero(gradient, s.batch * s.points * 2);
    launcher.ForEach(s.batch * s.points,
                     SlopeStep<T, Q>{{s, coordinates}, images, upstream, gradient});
  }

  // Sorting the points by cell turns the scatter into a gather.
  void ForImages(const Sampling& s, const Q* coordinates, const T* upstream, T* gradient) const {
    const int64_t size = s.batch * s.image_size();
    if (s.output_size() == 0) return launcher.Zero(gradient, size);
    const int64_t count = s.batch * s.points, cells = CellCount(s) + 1;
    const CellKey<Q> keys{{s, coordinates}};
    Gifts<T, Q> gifts{keys.points, SortOnDevice(launcher, keys, count, cells), upstream};
    Members* members = launcher.template Scratch<Members>(cells);
    launcher.Zero(members, cells);
    launcher.ForEach(count, MembersStep<Q>{keys, gifts.sorted, members});
    const int64_t run_taps = count / kRunLength * gifts.taps();
    const int64_t steps = ChannelShare<>::StepsPerItem(s.channels);
    gifts.of_runs = launcher.template Scratch<Wide<T>>(run_taps * s.channels);
    launcher.ForEach(run_taps * steps, SumRunStep<T, Q>{gifts});
    launcher.ForEach(s.batch * s.height * s.width * steps,
                     CollectStep<T, Q>{gifts, members, gradient});
  }
};

}  // namespace tfa
