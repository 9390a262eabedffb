// The GPU's algorithms, with the methods of ResamplerCpu. Each output has one writer and a fixed
// order.
#pragma once

#include "custom_ops/image/resampler/resampler_math.h"
#include "custom_ops/runtime/algorithms/gpu_access.h"
#include "custom_ops/runtime/algorithms/long_sums.h"
#include "custom_ops/runtime/algorithms/sort.h"

namespace tfa {

// The four pixels around a point. Sides have at most 24 bits.
template <typename P>
struct Corner {
  int32_t column, row;
  P dx, dy;

  TFA_HOST_DEVICE bool IsInterior(const Sampling& s) const {
    return uint32_t(column) < uint32_t(s.width - 1) && uint32_t(row) < uint32_t(s.height - 1);
  }
};

// The points of a batch, counted through all its images.
template <typename Q>
struct Points {
  using P = Wide<Q>;
  Sampling s;
  const Q* coordinates;
  Divisor by_points{s.points}, by_columns{s.columns};

  TFA_HOST_DEVICE int64_t ImageOf(int64_t i) const { return by_points.Quotient(i); }

  TFA_HOST_DEVICE Point<P> At(int64_t i) const {
    P first = 0, second = 0;
    if (s.layout != Layout::kProjective)
      first = Widen(coordinates[2 * i]), second = Widen(coordinates[2 * i + 1]);
    if (s.layout == Layout::kXy) return {first, second};
    if (s.layout == Layout::kIj) return {second, first};
    const auto [image, within] = by_points.Split(i);
    const auto pixel = by_columns.Split(within);
    const P row = int32_t(pixel.quotient), column = int32_t(pixel.remainder);
    if (s.layout == Layout::kFlow) return {column - second, row - first};
    P transform[8];
    TFA_UNROLL
    for (int k = 0; k < 8; ++k) transform[k] = Widen(coordinates[image * s.transform_stride + k]);
    return Project(transform, column, row);
  }

  TFA_HOST_DEVICE Corner<P> CornerOf(Point<P> point) const {
    const Cell<P> cell = Locate(s, point.x, point.y);
    return {int32_t(cell.column), int32_t(cell.row), cell.dx, cell.dy};
  }
};

// A share of the channels of one point.
template <typename T, typename Q, typename Shares>
struct SampleStep {
  Points<Q> points;
  Shares shares;
  const T* images;
  Fill<T> fill;
  T* output;

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const Sampling& s = points.s;
    const auto share = shares.Of(step);
    const int64_t channels = share.channels, stride = s.width * channels;
    const T* image = images + points.ImageOf(share.item) * (s.height * stride);
    T* to = output + share.item * channels;
    const auto at = points.CornerOf(points.At(share.item));
    const auto read = [&](int64_t pixel, int64_t c) {
      return pixel < 0 ? fill[c] : image[pixel * channels + c];
    };
    if (s.nearest) {
      const int64_t pixel = TapPixel(s, 0, at.column, at.row);
      T values[Shares::Share::kMost];
      share.ForEach([&](int k, int64_t c) { values[k] = read(pixel, c); });
      return share.ForEach([&](int k, int64_t c) { to[c] = values[k]; });
    }
    Wide<T> sums[Shares::Share::kMost] = {};
    const auto weight = [&](int tap) { return TapWeight<Wide<T>>(tap, at.dx, at.dy); };
    if (at.IsInterior(s)) {
      // Without branches between them, all loads are under way at once.
      const T *top = image + at.row * stride + at.column * channels, *bottom = top + stride;
      share.ForEach([&](int k, int64_t c) {
        sums[k] = weight(0) * Widen(top[c]) + weight(1) * Widen(top[channels + c]) +
                  weight(2) * Widen(bottom[c]) + weight(3) * Widen(bottom[channels + c]);
      });
    } else {
      for (int tap = 0; tap < 4; ++tap) {
        const int64_t pixel = TapPixel(s, tap, at.column, at.row);
        if (pixel >= 0 || weight(tap) != 0)
          share.ForEach([&](int k, int64_t c) { sums[k] += weight(tap) * Widen(read(pixel, c)); });
      }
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
    const auto point = points.At(i);
    const auto at = points.CornerOf(point);
    const T *image = images + points.ImageOf(i) * s.image_size(),
            *given = upstream + i * s.channels;
    Point<Wide<T>> sum = {};
    const auto add = [&](int64_t c, const auto& read) {
      AddSlope(Widen(given[c]), read(0, c), read(1, c), read(2, c), read(3, c), at.dx, at.dy, sum);
    };
    if (at.IsInterior(s)) {
      const T* corner = image + (at.row * s.width + at.column) * s.channels;
      const auto read = [&](int tap, int64_t c) {
        return Widen(corner[((tap >> 1) * s.width + (tap & 1)) * s.channels + c]);
      };
      int64_t c = 0;
      for (; c + 3 <= s.channels; c += 3) add(c, read), add(c + 1, read), add(c + 2, read);
      for (; c < s.channels; ++c) add(c, read);
    } else {
      const auto read = [&](int tap, int64_t c) -> Wide<T> {
        const int64_t pixel = TapPixel(s, tap, at.column, at.row);
        return pixel < 0 ? 0 : Widen(image[pixel * s.channels + c]);
      };
      for (int64_t c = 0; c < s.channels; ++c) add(c, read);
    }
    StoreSlope(s, point, at.row == kOutside, sum, gradient + 2 * i);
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
    const auto at = points.CornerOf(points.At(i));
    return at.row == kOutside ? CellCount(s) : CellNumber(s, points.ImageOf(i), at.row, at.column);
  }
};

// Where a cell's points lie among the sorted ones.
struct alignas(8) Members {
  uint32_t begin, end;
};

// One sorted point, which may be the first of its cell. Cells without points keep their zeros.
template <typename Keys>
struct MembersStep {
  Sorted<Keys> sorted;
  int64_t count;
  Members* members;

  TFA_HOST_DEVICE void operator()(int64_t k) const {
    const int64_t cell = sorted.KeyAt(k), before = k > 0 ? sorted.KeyAt(k - 1) : -1;
    if (cell != before) members[cell].begin = k;
    if (cell != before && k > 0) members[before].end = k;
    if (k + 1 == count) members[cell].end = k + 1;
  }
};

template <typename Launcher, typename Keys>
const Members* FindMembers(const Launcher& launcher, const Sorted<Keys>& sorted, int64_t count,
                           int64_t cells) {
  Members* members = launcher.template Scratch<Members>(cells);
  launcher.Zero(members, cells);
  launcher.ForEach(count, MembersStep<Keys>{sorted, count, members});
  return members;
}

// What the sorted points give to the pixels of their cells.
template <typename T, typename Q>
struct Gifts {
  Sorted<CellKey<Q>> sorted;
  const T* upstream;
  Wide<T>* of_runs;  // By run, tap and channel.

  TFA_HOST_DEVICE const Points<Q>& points() const { return sorted.keys.points; }
  TFA_HOST_DEVICE int taps() const { return points().s.nearest ? 1 : 4; }

  TFA_HOST_DEVICE Wide<T>* OfRun(int64_t run, int tap) const {
    return of_runs + (run * taps() + tap) * points().s.channels;
  }

  template <typename Share>
  TFA_HOST_DEVICE void Add(int64_t place, int tap, const Share& share, Wide<T>* sums) const {
    const int64_t i = sorted.order[place];
    T given[Share::kMost];
    share.ForEach([&](int k, int64_t c) { given[k] = upstream[i * share.channels + c]; });
    const auto at = points().CornerOf(points().At(i));
    const Wide<T> weight = points().s.nearest ? 1 : TapWeight(tap, at.dx, at.dy);
    share.ForEach([&](int k, int64_t) { sums[k] += weight * Widen(given[k]); });
  }
};

// A share of the channels of one tap of one run.
template <typename T, typename Q, typename Shares>
struct SumRunStep {
  Gifts<T, Q> gifts;
  Shares shares;

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const auto share = shares.Of(step);
    const int64_t run = share.item / gifts.taps(), tap = share.item % gifts.taps();
    const Range places = ItemsOfRun(run);
    const int64_t cell = gifts.sorted.KeyAt(places.begin);
    if (cell == CellCount(gifts.points().s) || cell != gifts.sorted.KeyAt(places.end - 1)) return;
    Wide<T> sums[Shares::Share::kMost] = {};
    for (int64_t k = places.begin; k < places.end; ++k) gifts.Add(k, tap, share, sums);
    share.ForEach([&](int k, int64_t c) { gifts.OfRun(run, tap)[c] = sums[k]; });
  }
};

// A share of the channels of one pixel: sums over the points of the cells that hold it.
template <typename T, typename Q, typename Shares>
struct CollectStep {
  Gifts<T, Q> gifts;
  Shares shares;
  const Members* members;
  T* gradient;
  Divisor by_width{gifts.points().s.width}, by_height{gifts.points().s.height};

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const Sampling& s = gifts.points().s;
    const auto share = shares.Of(step);
    const auto [line, column] = by_width.Split(share.item);
    const auto [image, row] = by_height.Split(line);
    const Members* own = members + CellNumber(s, image, row, column);
    const int64_t up = (s.has_seam() && row == 0 ? s.height - 1 : -1) * (s.width + 1);
    const int64_t left = s.has_seam() && column == 0 ? s.width - 1 : -1;
    const auto of_tap = [&](int tap) {
      return tap < gifts.taps() ? own[(tap >> 1) * up + (tap & 1) * left] : Members{};
    };
    // The points of the four cells in a row: where those of each tap end, and their shift to
    // places.
    uint32_t ends[4], shifts[4], total = 0;
    TFA_UNROLL
    for (int tap = 0; tap < 4; ++tap) {
      const Members cell = of_tap(tap);
      shifts[tap] = cell.begin - total;
      ends[tap] = total += cell.end - cell.begin;
    }
    Wide<T> sums[Shares::Share::kMost] = {};
    if (total < kRunLength) {
      // In one loop the threads of a warp wait less for each other than in four.
      for (uint32_t j = 0; j < total; ++j) {
        const int tap = (j >= ends[0]) + (j >= ends[1]) + (j >= ends[2]);
        const uint32_t shift = tap < 2    ? (tap ? shifts[1] : shifts[0])
                               : tap == 2 ? shifts[2]
                                          : shifts[3];
        gifts.Add(uint32_t(j + shift), tap, share, sums);
      }
    } else {
      for (int tap = 0; tap < gifts.taps(); ++tap) {
        ForItemsAndRuns(
            {of_tap(tap).begin, of_tap(tap).end},
            [&](int64_t place) { gifts.Add(place, tap, share, sums); },
            [&](int64_t run) {
              share.ForEach([&](int k, int64_t c) { sums[k] += gifts.OfRun(run, tap)[c]; });
            });
      }
    }
    share.ForEach(
        [&](int k, int64_t c) { gradient[share.item * share.channels + c] = Narrow<T>(sums[k]); });
  }
};

template <typename Launcher, typename T, typename Q>
struct ResamplerGpu {
  Launcher launcher;

  void Forward(const Sampling& s, const T* images, const Q* coordinates, Fill<T> fill,
               T* output) const {
    WithSharing(s.channels, [&](auto shares) {
      launcher.ForEach(
          s.batch * s.points * shares.steps,
          SampleStep<T, Q, decltype(shares)>{{s, coordinates}, shares, images, fill, output});
    });
  }

  void ForPoints(const Sampling& s, const T* images, const Q* coordinates, const T* upstream,
                 Q* gradient) const {
    if (s.output_size() == 0) return launcher.Zero(gradient, s.batch * s.points * 2);
    launcher.ForEach(s.batch * s.points,
                     SlopeStep<T, Q>{{s, coordinates}, images, upstream, gradient});
  }

  // Sorting the points by cell turns the scatter into a gather.
  void ForImages(const Sampling& s, const Q* coordinates, const T* upstream, T* gradient) const {
    if (s.output_size() == 0) return launcher.Zero(gradient, s.batch * s.image_size());
    const int64_t count = s.batch * s.points, cells = CellCount(s) + 1;
    Gifts<T, Q> gifts{SortOnDevice(launcher, CellKey<Q>{{s, coordinates}}, count, cells), upstream};
    const Members* members = FindMembers(launcher, gifts.sorted, count, cells);
    const int64_t run_taps = count / kRunLength * gifts.taps();
    gifts.of_runs = launcher.template Scratch<Wide<T>>(run_taps * s.channels);
    WithSharing(s.channels, [&](auto shares) {
      using Shares = decltype(shares);
      launcher.ForEach(run_taps * shares.steps, SumRunStep<T, Q, Shares>{gifts, shares});
      launcher.ForEach(s.batch * s.height * s.width * shares.steps,
                       CollectStep<T, Q, Shares>{gifts, shares, members, gradient});
    });
  }
};

}  // namespace tfa
