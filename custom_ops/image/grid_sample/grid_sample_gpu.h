// The GPU's algorithms, with the methods of GridSampleCpu. Each output has one writer and a fixed
// order.
#pragma once

#include "custom_ops/image/grid_sample/grid_sample_math.h"
#include "custom_ops/image/resampler/resampler_gpu.h"

namespace tfa {

// The points of a batch, counted through all its images.
template <int kAxisCount, int kTapCount, typename P>
struct GridPoints {
  static constexpr int kAxes = kAxisCount, kTaps = kTapCount;
  using Taps = AxisTaps<kTaps, P>;

  GridSampling s;
  Points<P> in_plane;

  // False if the point touches no pixel.
  TFA_HOST_DEVICE bool Locate(int64_t i, Taps* axes) const {
    P at[kAxes];
    if (kTaps == 4 && s.layout == Layout::kProjective) {
      const Point<P> point = in_plane.At(i);
      at[0] = point.x, at[1] = point.y;
    } else {
      TFA_UNROLL
      for (int a = 0; a < kAxes; ++a) at[a] = in_plane.coordinates[kAxes * i + a];
    }
    bool touches = true;
    TFA_UNROLL
    for (int a = 0; a < kAxes; ++a) {
      axes[a] = LocateOnAxis<kTaps>(s, a, at[a]);
      touches &= LastPixel(axes[a]) >= 0;
    }
    return touches;
  }

  TFA_HOST_DEVICE bool Locate(int64_t i, Stencil<kAxes, kTaps, P>& stencil) const {
    Taps axes[kAxes];
    const bool touches = Locate(i, axes);
    TFA_UNROLL
    for (int j = 0; j < kAxes * kTaps; ++j) {
      const int a = j / kTaps, k = j % kTaps;
      const int32_t pixel = axes[a].pixel[k];
      stencil.offset[a][k] = pixel >= 0 ? pixel * s.Stride(a) : stencil.kMissing;
      stencil.weight[a][k] = axes[a].weight[k];
      stencil.slope[a][k] = axes[a].slope[k];
    }
    return touches;
  }

  TFA_HOST_DEVICE int64_t pixel_count() const { return s.batch * s.depth * s.height * s.width; }

  // The key to sort by: the number of the point's anchor. Points that touch no pixel come last.
  TFA_HOST_DEVICE int64_t operator[](int64_t i) const {
    Taps axes[kAxes];
    if (!Locate(i, axes)) return pixel_count();
    int64_t number = in_plane.ImageOf(i);
    TFA_UNROLL
    for (int a = kAxes - 1; a >= 0; --a) number = number * s.Side(a) + int32_t(axes[a].anchor);
    return number;
  }
};

using GridShares = Sharing<ChannelShare<4>>;

// A share of the channels of one point.
template <typename T, typename Grid>
struct GridBlendStep {
  Grid points;
  GridShares shares;
  const T* images;
  Fill<T> fill;
  T* output;

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const auto share = shares.Of(step);
    const T* image = images + points.in_plane.ImageOf(share.item) * points.s.volume_size();
    Stencil<Grid::kAxes, Grid::kTaps, Wide<T>> stencil;
    const bool touches = points.Locate(share.item, stencil);
    T values[GridShares::Share::kMost];
    share.ForEach([&](int k, int64_t c) {
      const T beyond = fill[c];
      const auto read = [&](int64_t at, bool is_weightless) {
        return Widen(at >= 0 ? image[at + c] : is_weightless ? T{} : beyond);
      };
      values[k] = touches ? Narrow<T>(stencil.Sum(read)) : beyond;
    });
    share.ForEach([&](int k, int64_t c) { output[share.item * share.channels + c] = values[k]; });
  }
};

// One step for each point.
template <typename T, typename Grid>
struct GridSlopeStep {
  Grid points;
  const T *images, *upstream;
  T* gradient;

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const T* image = images + points.in_plane.ImageOf(i) * points.s.volume_size();
    Stencil<Grid::kAxes, Grid::kTaps, T> stencil;
    const int64_t channels = points.Locate(i, stencil) ? points.s.channels : 0;
    T sums[Grid::kAxes] = {};
    for (int64_t c = 0; c < channels; ++c) {
      const auto read = [&](int64_t at, bool) { return at >= 0 ? image[at + c] : T{}; };
      stencil.AddSlopes(upstream[i * channels + c], read, sums);
    }
    TFA_UNROLL
    for (int a = 0; a < Grid::kAxes; ++a) gradient[Grid::kAxes * i + a] = sums[a];
  }
};

// The pixels around an anchor that its points may touch, numbered with x running fastest.
template <typename Grid>
struct Window {
  static constexpr int kSize = Grid::kTaps * Grid::kTaps * (Grid::kAxes == 3 ? Grid::kTaps : 1);

  TFA_HOST_DEVICE static int Along(int axis, int place) {
    return (axis == 0   ? place
            : axis == 1 ? place / Grid::kTaps
                        : place / Grid::kTaps / Grid::kTaps) %
           Grid::kTaps;
  }

  // From an anchor to its pixel at `place`, or back for a `sign` of -1. Negative if there is none.
  TFA_HOST_DEVICE static int32_t Move(const GridSampling& s, int axis, int place, int sign,
                                      int32_t from) {
    const int32_t size = s.Side(axis), along = Along(axis, place);
    const int32_t to = from + sign * (along - kLead<Grid::kTaps>);
    if (Grid::kTaps < 4 || s.border != Border::kWrap) return to < size ? to : -1;
    // A window wider than the image would hold a pixel twice.
    return along >= size ? -1 : to < 0 ? to + size : to >= size ? to - size : to;
  }
};

// What the sorted points give to the pixels of their windows.
template <typename T, typename Grid>
struct GridGifts {
  Sorted<Grid> sorted;
  const T* upstream;
  T* of_runs;  // By run, place in the window and channel.

  TFA_HOST_DEVICE T* OfRun(int64_t run, int place) const {
    return of_runs + (run * Window<Grid>::kSize + place) * sorted.keys.s.channels;
  }

  TFA_HOST_DEVICE void Add(int64_t rank, int place, const GridShares::Share& share, T* sums) const {
    const int64_t i = sorted.order[rank];
    typename Grid::Taps axes[Grid::kAxes];
    sorted.keys.Locate(i, axes);
    T weight = 1;
    TFA_UNROLL
    for (int a = 0; a < Grid::kAxes; ++a) {
      const T pixel = Window<Grid>::Move(sorted.keys.s, a, place, 1, axes[a].anchor);
      // Near a border several taps fall on one pixel, and none on another.
      T sum = 0;
      bool touched = false;
      TFA_UNROLL
      for (int k = 0; k < Grid::kTaps; ++k)
        if (axes[a].pixel[k] == pixel) sum += axes[a].weight[k], touched = true;
      if (!touched) return;
      weight *= sum;
    }
    share.ForEach([&](int k, int64_t c) { sums[k] += weight * upstream[i * share.channels + c]; });
  }
};

// A share of the channels of one place in the window of one run.
template <typename T, typename Grid>
struct GridRunStep {
  GridGifts<T, Grid> gifts;
  GridShares shares;

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const auto share = shares.Of(step);
    const int64_t run = share.item / Window<Grid>::kSize, place = share.item % Window<Grid>::kSize;
    const Range ranks = ItemsOfRun(run);
    const int64_t key = gifts.sorted.KeyAt(ranks.begin);
    if (key == gifts.sorted.keys.pixel_count() || key != gifts.sorted.KeyAt(ranks.end - 1)) return;
    T sums[GridShares::Share::kMost] = {};
    for (int64_t rank = ranks.begin; rank < ranks.end; ++rank) gifts.Add(rank, place, share, sums);
    share.ForEach([&](int k, int64_t c) { gifts.OfRun(run, place)[c] = sums[k]; });
  }
};

// A share of the channels of one pixel: sums over the points of the windows that hold it.
template <typename T, typename Grid>
struct GridCollectStep {
  GridGifts<T, Grid> gifts;
  GridShares shares;
  const Members* members;
  T* gradient;
  Divisor by_side[3]{Divisor(gifts.sorted.keys.s.width), Divisor(gifts.sorted.keys.s.height),
                     Divisor(gifts.sorted.keys.s.depth)};

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const GridSampling& s = gifts.sorted.keys.s;
    const auto share = shares.Of(step);
    int32_t pixel[Grid::kAxes];
    int64_t image = share.item;
    TFA_UNROLL
    for (int a = 0; a < Grid::kAxes; ++a) {
      const auto parts = by_side[a].Split(image);
      image = parts.quotient, pixel[a] = parts.remainder;
    }
    T sums[GridShares::Share::kMost] = {};
    for (int place = 0; place < Window<Grid>::kSize; ++place) {
      int64_t key = image;
      bool exists = true;
      TFA_UNROLL
      for (int a = Grid::kAxes - 1; a >= 0; --a) {
        const int32_t anchor = Window<Grid>::Move(s, a, place, -1, pixel[a]);
        key = key * s.Side(a) + anchor, exists &= anchor >= 0;
      }
      if (!exists) continue;
      const Members group = members[key];
      for (int64_t rank = group.begin; rank < group.end;) {
        if (rank % kRunLength == 0 && rank + kRunLength <= group.end) {
          const T* of_run = gifts.OfRun(rank / kRunLength, place);
          share.ForEach([&](int k, int64_t c) { sums[k] += of_run[c]; });
          rank += kRunLength;
        } else {
          gifts.Add(rank++, place, share, sums);
        }
      }
    }
    share.ForEach([&](int k, int64_t c) { gradient[share.item * share.channels + c] = sums[k]; });
  }
};

template <typename Launcher, typename T, typename P>
struct GridSampleGpu {
  Launcher launcher;

  void Forward(const GridSampling& s, const T* images, const P* coordinates, Fill<T> fill,
               T* output) const {
    const GridShares shares{s.channels};
    WithPoints(s, coordinates, [&](auto points) {
      launcher.ForEach(s.batch * s.points * shares.steps,
                       GridBlendStep<T, decltype(points)>{points, shares, images, fill, output});
    });
  }

  void ForPoints(const GridSampling& s, const T* images, const P* coordinates, const T* upstream,
                 P* gradient) const {
    if (s.output_size() == 0 || s.taps == 1)
      return launcher.Zero(gradient, s.batch * s.points * s.axes);
    WithPoints(s, coordinates, [&](auto points) {
      using Grid = decltype(points);
      if constexpr (Grid::kTaps > 1) {
        launcher.ForEach(s.batch * s.points,
                         GridSlopeStep<T, Grid>{points, images, upstream, gradient});
      }
    });
  }

  // Sorting the points by anchor turns the scatter into a gather.
  void ForImages(const GridSampling& s, const P* coordinates, const T* upstream,
                 T* gradient) const {
    if (s.output_size() == 0) return launcher.Zero(gradient, s.batch * s.volume_size());
    const GridShares shares{s.channels};
    WithPoints(s, coordinates, [&](auto points) {
      using Grid = decltype(points);
      const int64_t count = s.batch * s.points, pixels = points.pixel_count();
      const int64_t run_places = count / kRunLength * Window<Grid>::kSize;
      const GridGifts<T, Grid> gifts{SortOnDevice(launcher, points, count, pixels + 1), upstream,
                                     launcher.template Scratch<T>(run_places * s.channels)};
      const Members* members = FindMembers(launcher, gifts.sorted, count, pixels + 1);
      launcher.ForEach(run_places * shares.steps, GridRunStep<T, Grid>{gifts, shares});
      launcher.ForEach(pixels * shares.steps,
                       GridCollectStep<T, Grid>{gifts, shares, members, gradient});
    });
  }

  template <typename Visit>
  static void WithPoints(const GridSampling& s, const P* coordinates, const Visit& visit) {
    WithStencil<T>(s, [&](auto axes, auto taps) {
      visit(GridPoints<decltype(axes)::value, decltype(taps)::value, P>{s, {s, coordinates}});
    });
  }
};

}  // namespace tfa
