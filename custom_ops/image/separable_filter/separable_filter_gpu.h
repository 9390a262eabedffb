// The GPU's algorithms, with the methods of SeparableFilterCpu: a pass down the columns, and then
// one along the rows. Each output has one writer.
#pragma once

#include "custom_ops/image/separable_filter/separable_filter_geometry.h"
#include "custom_ops/runtime/algorithms/gpu_access.h"

namespace tfa {

// The values of one axis lie `stride` apart, and `at` points to that of `index`.
template <typename T>
struct Line {
  const T* at;
  int64_t index, stride;

  TFA_HOST_DEVICE Wide<T> operator[](int64_t i) const { return Widen(at[(i - index) * stride]); }
};

// `beyond()` gives what a constant padding holds.
template <typename T, typename W, typename Beyond>
TFA_HOST_DEVICE W Correlate(const Axis& axis, const W* weights, Line<T> line,
                            const Beyond& beyond) {
  W sum = 0;
  if (axis.IsInterior(line.index)) {
    const T* from = line.at - axis.before() * line.stride;
    TFA_UNROLL_BY_4
    for (int tap = 0; tap < int(axis.taps); ++tap, from += line.stride)
      sum += weights[tap] * Widen(*from);
    return sum;
  }
  const W constant = axis.padding == Padding::kConstant ? beyond() : 0;
  for (int tap = 0; tap < int(axis.taps); ++tap) {
    const int64_t source = axis.Source(line.index + tap);
    sum += weights[tap] * (source < 0 ? constant : line[source]);
  }
  return sum;
}

// The transpose of Correlate: what the outputs owe to one input, also where the padding repeats it.
template <typename T, typename W>
TFA_HOST_DEVICE W CorrelateBack(const Axis& axis, const W* weights, Line<T> line) {
  W sum = 0;
  const auto add = [&](int64_t position) {
    const int last = std::min(axis.taps - 1, position);
    TFA_UNROLL_BY_4
    for (int tap = std::max<int64_t>(0, position - axis.size + 1); tap <= last; ++tap)
      sum += weights[tap] * line[position - tap];
  };
  add(line.index + axis.before());
  const bool is_near_edge = line.index < axis.taps || line.index >= axis.size - axis.taps;
  if (is_near_edge && axis.padding != Padding::kConstant) {
    axis.ForEachPad([&](int64_t position, int64_t source) {
      if (source == line.index) add(position);
    });
  }
  return sum;
}

// One value of the rows from `first_row` on, which count through the batch.
template <bool kBackward, typename T, typename W = Wide<T>>
struct DownStep {
  SeparableFilter<W> filter;
  W constant;
  int64_t first_row;
  const T* from;
  W* sums;
  Divisor by_length{filter.window.row_length()}, by_height{filter.window.rows.size};

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const int64_t length = filter.window.row_length();
    const int64_t row = by_height.Split(first_row + by_length.Quotient(i)).remainder;
    const Line<T> line{from + first_row * length + i, row, length};
    const Axis& rows = filter.window.rows;
    sums[i] = kBackward ? CorrelateBack(rows, filter.vertical, line)
                        : Correlate(rows, filter.vertical, line, [&] { return constant; });
  }
};

template <bool kBackward, typename T, typename W = Wide<T>>
struct AcrossStep {
  SeparableFilter<W> filter;
  W constant;
  const W* sums;
  T* to;
  Divisor by_channels{filter.window.channels}, by_width{filter.window.columns.size};

  TFA_HOST_DEVICE void operator()(int64_t i) const {
    const Line<W> line{sums + i, by_width.Split(by_channels.Quotient(i)).remainder,
                       filter.window.channels};
    const auto constant_column = [&] {
      W sum = 0;
      for (int64_t tap = 0; tap < filter.window.rows.taps; ++tap)
        sum += filter.vertical[tap] * constant;
      return sum;
    };
    const Axis& columns = filter.window.columns;
    to[i] = Narrow<T>(kBackward ? CorrelateBack(columns, filter.horizontal, line)
                                : Correlate(columns, filter.horizontal, line, constant_column));
  }
};

template <typename Launcher, typename T>
struct SeparableFilterGpu {
  using W = Wide<T>;

  Launcher launcher;

  void Forward(const SeparableFilter<W>& filter, W constant, const T* x, T* y) const {
    Run<false>(filter, constant, x, y);
  }

  void Backward(const SeparableFilter<W>& filter, const T* dy, T* dx) const {
    Run<true>(filter, 0, dy, dx);
  }

  // A band of rows at a time, whose sums stay in the cache and are no larger than `from` and `to`.
  template <bool kBackward>
  void Run(const SeparableFilter<W>& filter, W constant, const T* from, T* to) const {
    if (filter.window.empty()) return;
    constexpr int64_t kBandBytes = 16 << 20;
    const int64_t rows = filter.window.batch * filter.window.rows.size,
                  length = filter.window.row_length();
    const int64_t most_rows = CeilDiv(kBandBytes, length * sizeof(W));
    const int64_t band =
        std::min(rows, std::min(most_rows, CeilDiv(2 * rows * sizeof(T), sizeof(W))));
    W* sums = launcher.template Scratch<W>(band * length);
    for (int64_t row = 0; row < rows; row += band) {
      const int64_t count = std::min(band, rows - row) * length;
      launcher.ForEach(count, DownStep<kBackward, T>{filter, constant, row, from, sums});
      launcher.ForEach(count, AcrossStep<kBackward, T>{filter, constant, sums, to + row * length});
    }
  }
};

}  // namespace tfa
