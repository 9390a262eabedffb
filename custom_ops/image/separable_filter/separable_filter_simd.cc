// Each output row is a weighted sum of input rows, and then of shifted copies of that sum. Rows are
// flat arrays throughout, so the number of channels only sets the length of a shift.
#include "custom_ops/image/separable_filter/separable_filter_cpu.h"
#include "custom_ops/image/separable_filter/separable_filter_simd_bytes.h"
#include "custom_ops/runtime/simd/simd.h"

namespace tfa {
namespace {

template <typename T>
struct Term {
  const T* values;
  Wide<T> weight;
};

template <typename T>
using Terms = std::vector<Term<T>>;

// What a sum starts from: `value`, plus `row` if there is one.
template <typename W>
struct Start {
  W value = 0;
  const W* row = nullptr;
};

template <int kVectors, typename In, typename Out>
TFA_INLINE void SumVectors(const Terms<In>& terms, Start<Wide<In>> start, int64_t at, Out* out) {
  using V = Vec<Wide<In>>;
  V sums[kVectors];
  for (V& sum : sums) sum = Splat<V>(start.value);
  if (start.row) {
#pragma GCC unroll 8
    for (int i = 0; i < kVectors; ++i) sums[i] += Load(start.row + at + i * kLanes<In>);
  }
  for (const auto [values, weight] : terms) {
#pragma GCC unroll 8
    for (int i = 0; i < kVectors; ++i) sums[i] += weight * Load(values + at + i * kLanes<In>);
  }
#pragma GCC unroll 8
  for (int i = 0; i < kVectors; ++i) Store(sums[i], out + at + i * kLanes<In>);
}

// out[i] = start + the sum of weight * values[i]. `out` must not overlap any term. The `count`
// elements at `upcoming` are fetched meanwhile, so that the next pass does not wait for memory.
template <typename In, typename Out, typename Next = Out>
__attribute__((noinline)) void WeightedSum(const Terms<In>& terms, Start<Wide<In>> start,
                                           int64_t count, Out* out,
                                           const Next* upcoming = nullptr) {
  constexpr int kStep = kLanes<In>, kLine = 64 / sizeof(Next);
  // Enough independent sums to hide the latency of an addition.
  constexpr int kVectors = sizeof(In) == 2 || sizeof(Out) == 2 ? 4 : 8;
  if (count < kStep) {
    for (int64_t at = 0; at < count; ++at) {
      Wide<In> sum = start.value + (start.row ? start.row[at] : 0);
      for (const auto [values, weight] : terms) sum += weight * Widen(values[at]);
      out[at] = Narrow<Out>(sum);
    }
    return;
  }
  int64_t at = 0;
  for (; at + kVectors * kStep <= count; at += kVectors * kStep) {
    for (int i = 0; upcoming && i < kVectors * kStep; i += kLine)
      __builtin_prefetch(upcoming + at + i);
    SumVectors<kVectors>(terms, start, at, out);
  }
  // The last vector overlaps the one before it.
  for (; at < count; at += kStep) SumVectors<1>(terms, start, std::min(at, count - kStep), out);
}

template <typename W>
Terms<W> Shifts(const SeparableFilter<W>& filter, const W* first, int64_t step) {
  Terms<W> terms(filter.window.columns.taps);
  for (size_t j = 0; j < terms.size(); ++j)
    terms[j] = {first + static_cast<int64_t>(j) * step, filter.horizontal[j]};
  return terms;
}

template <typename W>
std::vector<W> ZeroRow(int64_t pixels, int64_t channels) {
  RequireFitsInMemory({pixels, channels}, sizeof(W));
  return std::vector<W>(pixels * channels);
}

// With many equal weights, as in a large mean, this many neighbouring outputs share a partial sum.
// A running sum of floats would lose digits and spread a NaN beyond its window.
template <typename W>
int64_t SharingOutputs(const W* weights, int64_t taps) {
  if (taps < 12 || std::count(weights, weights + taps, weights[0]) < taps) return 1;
  return taps < 48 ? 4 : 8;
}

// The pass down the columns.
template <typename T, typename W = Wide<T>>
class ColumnSums {
 public:
  ColumnSums(const SeparableFilter<W>& filter, W constant, const T* x)
      : filter_(filter),
        constant_(constant),
        x_(x),
        sharing_(SharingOutputs(filter.vertical, filter.window.rows.taps)),
        shared_(sharing_ > 1 ? filter.window.row_length() : 0) {}

  // `row` counts through all images.
  void Sum(int64_t row, W* sums, const T* upcoming) {
    const Window& window = filter_.window;
    const int64_t taps = window.rows.taps, length = window.row_length();
    terms_.clear();
    if (sharing_ == 1) return WeightedSum(terms_, {AddTaps(row, 0, taps)}, length, sums, upcoming);
    const int64_t place = row % window.rows.size % sharing_, first = sharing_ - 1 - place;
    if (row - place != shared_from_) {
      shared_from_ = row - place;
      WeightedSum(terms_, {AddTaps(row, first, taps - place)}, length, shared_.data());
      terms_.clear();
    }
    const W above = AddTaps(row, 0, first), below = AddTaps(row, taps - place, taps);
    WeightedSum(terms_, {above + below, shared_.data()}, length, sums, upcoming);
  }

 private:
  // Returns what those of the taps that fall on constant padding add up to.
  W AddTaps(int64_t row, int64_t begin, int64_t end) {
    const int64_t top = row % filter_.window.rows.size, length = filter_.window.row_length();
    W padding = 0;
    for (int64_t i = begin; i < end; ++i) {
      if (const int64_t source = filter_.window.rows.Source(top + i); source >= 0) {
        terms_.push_back({x_ + (row - top + source) * length, filter_.vertical[i]});
      } else {
        padding += filter_.vertical[i] * constant_;
      }
    }
    return padding;
  }

  const SeparableFilter<W>& filter_;
  W constant_;
  const T* x_;
  int64_t sharing_, shared_from_ = -1;
  std::vector<W> shared_;
  Terms<T> terms_;
};

// The pass along a padded row.
template <typename W>
class RowSums {
 public:
  RowSums(const SeparableFilter<W>& filter, const W* padded)
      : length_(filter.window.row_length()),
        terms_(Shifts(filter, padded, filter.window.channels)) {
    const int64_t taps = terms_.size(), sharing = SharingOutputs(filter.horizontal, taps);
    if (sharing == 1) return;
    const int64_t channels = filter.window.channels, whole = taps / sharing * sharing;
    shared_.resize(length_ + (whole - sharing) * channels);
    shared_terms_.assign(terms_.begin(), terms_.begin() + sharing);
    terms_.erase(terms_.begin(), terms_.begin() + whole);
    for (int64_t j = 0; j < whole; j += sharing) terms_.push_back({&shared_[j * channels], 1});
  }

  template <typename T>
  void Sum(T* sums, const T* upcoming) {
    WeightedSum(shared_terms_, {}, shared_.size(), shared_.data());
    WeightedSum(terms_, {}, length_, sums, upcoming);
  }

 private:
  int64_t length_;
  Terms<W> terms_, shared_terms_;
  std::vector<W> shared_;
};

// Consecutive rows share most of their input, so a block has several even if they are long.
void ForRows(const Threads& threads, const Window& window, const Threads::Body& body) {
  if (window.empty()) return;
  const int64_t cost = window.row_length() * CeilDiv(window.rows.taps + window.columns.taps, 16);
  const int64_t rows = window.batch * window.rows.size;
  threads.For(rows, rows <= kImageBlock / cost ? rows : 16 * CeilDiv(BlockFor(cost), 16), body);
}

template <typename Sum>
void MeanOfBytes(const Threads& threads, const Window& window, uint8_t constant, const uint8_t* x,
                 uint8_t* y) {
  if (window.empty()) return;
  RequireFitsInMemory({2, window.columns.padded(), window.channels}, sizeof(Sum));
  // Each block starts its running sums afresh.
  const int64_t block = std::max(4 * window.rows.taps, BlockFor(window.row_length() / 4));
  threads.For(window.batch * window.rows.size, block, [&](int64_t begin, int64_t end) {
    ByteMeans<Sum>(window, constant, x).Run(begin, end, y);
  });
}

}  // namespace

template <Isa kIsa, typename T>
void SeparableFilterCpu<kIsa, T>::Forward(const Filter& filter, Wide<T> constant, const T* x,
                                          T* y) const {
  if constexpr (std::is_same_v<T, uint8_t>) {
    const auto mean =
        filter.window.area() < kSmallArea ? MeanOfBytes<uint16_t> : MeanOfBytes<int32_t>;
    if (IsByteMean(filter, constant)) return mean(threads, filter.window, constant, x, y);
  }
  using W = Wide<T>;
  const Axis &rows = filter.window.rows, &columns = filter.window.columns;
  const int64_t channels = filter.window.channels, length = filter.window.row_length();
  W constant_column = 0;
  for (int64_t i = 0; i < rows.taps; ++i) constant_column += filter.vertical[i] * constant;

  ForRows(threads, filter.window, [&](int64_t begin, int64_t end) {
    std::vector<W> padded = ZeroRow<W>(columns.padded(), channels);
    W* const inside = &padded[columns.before() * channels];
    ColumnSums<T> down(filter, constant, x);
    RowSums<W> across(filter, padded.data());
    for (int64_t row = begin; row < end; ++row) {
      const int64_t top = row % rows.size;
      down.Sum(row, inside, y + row * length);
      columns.ForEachPad([&](int64_t position, int64_t source) {
        if (source < 0) {
          std::fill_n(&padded[position * channels], channels, constant_column);
        } else {
          std::copy_n(inside + source * channels, channels, &padded[position * channels]);
        }
      });
      const int64_t next = std::max<int64_t>(0, rows.Source(top + rows.taps));
      across.Sum(y + row * length, x + (row - top + next) * length);
    }
  });
}

// Gathers the gradient of each padded position, and folds that of the pads onto their sources.
template <Isa kIsa, typename T>
void SeparableFilterCpu<kIsa, T>::Backward(const Filter& filter, const T* dy, T* dx) const {
  using W = Wide<T>;
  const Axis &rows = filter.window.rows, &columns = filter.window.columns;
  const int64_t channels = filter.window.channels, length = filter.window.row_length();

  ForRows(threads, filter.window, [&](int64_t begin, int64_t end) {
    std::vector<W> between_zeros = ZeroRow<W>(columns.padded() + columns.taps - 1, channels);
    std::vector<W> padded = ZeroRow<W>(columns.padded(), channels);
    W* const summed = &between_zeros[(columns.taps - 1) * channels];
    W* const inside = &padded[columns.before() * channels];
    const Terms<W> across = Shifts(filter, summed, -channels), copy = {{inside, 1}};
    Terms<T> down;
    for (int64_t row = begin; row < end; ++row) {
      const int64_t y = row % rows.size;
      const auto add_readers = [&](int64_t position, int64_t source) {
        if (source != y) return;
        const int64_t first = std::max<int64_t>(0, position - rows.taps + 1);
        for (int64_t reader = first; reader <= std::min(position, rows.size - 1); ++reader)
          down.push_back({dy + (row - y + reader) * length, filter.vertical[position - reader]});
      };
      down.clear();
      add_readers(y + rows.before(), y);
      rows.ForEachPad(add_readers);
      WeightedSum(down, {}, length, summed);
      WeightedSum(across, {}, padded.size(), padded.data());
      columns.ForEachPad([&](int64_t position, int64_t source) {
        for (int64_t c = 0; source >= 0 && c < channels; ++c)
          inside[source * channels + c] += padded[position * channels + c];
      });
      WeightedSum(copy, {}, length, dx + row * length);
    }
  });
}

template struct SeparableFilterCpu<kThisIsa, Half>;
template struct SeparableFilterCpu<kThisIsa, BFloat16>;
template struct SeparableFilterCpu<kThisIsa, float>;
template struct SeparableFilterCpu<kThisIsa, double>;
template void SeparableFilterCpu<kThisIsa, uint8_t>::Forward(const Filter&, float, const uint8_t*,
                                                             uint8_t*) const;

}  // namespace tfa
