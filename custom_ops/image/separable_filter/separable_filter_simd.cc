// Each output row is a weighted sum of input rows, and then of shifted copies of that sum. Rows are
// flat arrays throughout, so the number of channels only sets the length of a shift.
#include "custom_ops/image/separable_filter/separable_filter_cpu.h"
#include "custom_ops/image/separable_filter/separable_filter_simd_bytes.h"
#include "custom_ops/image/separable_filter/separable_filter_simd_columns.h"

namespace tfa {
namespace {

template <typename W>
Terms<W> Shifts(const SeparableFilter<W>& filter, const W* first, int64_t step) {
  Terms<W> terms(filter.window.columns.taps);
  for (size_t j = 0; j < terms.size(); ++j)
    terms[j] = {first + static_cast<int64_t>(j) * step, filter.horizontal[j]};
  return terms;
}

// The pass along padded rows. A large mean is a sum of groups of columns, and of the columns that
// are left over.
template <typename W>
class RowSums {
 public:
  explicit RowSums(const SeparableFilter<W>& filter)
      : filter_(filter),
        taps_(filter.window.columns.taps),
        group_(IsLargeMean(filter.horizontal, taps_) ? std::lround(std::sqrt(taps_)) : 0),
        grouped_(group_ ? taps_ / group_ * group_ : 0),
        group_sums_(group_ > 0, SumsLength()) {}

  // Terms that add up to the output row.
  const Terms<W>& TermsOf(const W* padded) {
    const auto take = [&](int64_t first, int64_t end) {
      terms_.resize(end - first);
      for (int64_t j = first; j < end; ++j)
        terms_[j - first] = {padded + j * filter_.window.channels, filter_.horizontal[j]};
    };
    if (group_ > 0) {
      take(0, group_);
      WeightedSum<From::kScratch>(terms_, 0, SumsLength(), group_sums_[0]);
    }
    take(grouped_, taps_);
    for (int64_t j = 0; j < grouped_; j += group_)
      terms_.push_back({group_sums_[0] + j * filter_.window.channels, 1});
    return terms_;
  }

 private:
  int64_t SumsLength() const {
    return filter_.window.row_length() + (grouped_ - group_) * filter_.window.channels;
  }

  const SeparableFilter<W>& filter_;
  const int64_t taps_, group_, grouped_;
  const ScratchRows<W> group_sums_;
  Terms<W> terms_;
};

// Consecutive rows share most of their input, so a block has several even if they are long.
int64_t RowsPerBlock(const Window& window) {
  const int64_t cost = window.row_length() * CeilDiv(window.rows.taps + window.columns.taps, 16);
  const int64_t rows = window.batch * window.rows.size;
  if (rows <= kImageBlock / cost) return 2 * rows;
  // A block starts with a cold cache, so they are longer where there are plenty.
  return std::max(16 * CeilDiv(BlockFor(cost), 16), std::min(rows / 64, 16 * window.rows.taps));
}

template <typename Sum>
void MeanOfBytes(const Threads& threads, const Window& window, uint8_t constant, const uint8_t* x,
                 uint8_t* y) {
  if (window.empty()) return;
  RequireFitsInMemory({2, window.columns.padded(), window.channels}, sizeof(Sum));
  // Each block starts its running sums afresh, so they are longer where there are plenty.
  const int64_t rows = window.batch * window.rows.size;
  const int64_t block = std::max({4 * window.rows.taps, BlockFor(window.row_length() / 4),
                                  std::min(rows / 16, 32 * window.rows.taps)});
  threads.For(rows, block, [&](int64_t begin, int64_t end) {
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
  const Window& window = filter.window;
  if (window.empty()) return;
  const Axis &rows = window.rows, &columns = window.columns;
  const int64_t channels = window.channels, length = window.row_length();
  W constant_column = 0;
  for (int64_t i = 0; i < rows.taps; ++i) constant_column += filter.vertical[i] * constant;

  const bool streamed = std::is_same_v<T, W> && length * sizeof(T) >= 16 * kLineBytes &&
                        IsWorthStreaming<T>(window.batch * rows.size * length);
  const int64_t band = ColumnSums<T>::BandHeight(filter), bands = CeilDiv(rows.size, band);
  const int64_t inside = columns.before() * channels;
  RequireFitsInMemory({columns.padded(), channels}, sizeof(W));

  const auto filter_bands = [&](int64_t begin, int64_t end) {
    const ScratchRows<W> padded(band, columns.padded() * channels, inside);
    ColumnSums<T> down(filter, constant, x, padded[0] + inside, padded.stride());
    RowSums<W> across(filter);
    for (int64_t i = begin; i < end; ++i) {
      const int64_t image = i / bands, top = i % bands * band;
      const int64_t height = std::min(band, rows.size - top);
      // Unless it streams, the second pass has the output to fetch.
      Lookahead<T> ahead(down.Upcoming(image, top, height), streamed ? 2 : 1);
      down.Sum(image, top, height, ahead);
      columns.ForEachPad([&](int64_t position, int64_t source) {
        for (int64_t row = 0; row < height; ++row) {
          W* const pad = padded[row] + position * channels;
          for (int64_t c = 0; c < channels; ++c)
            pad[c] = source < 0 ? constant_column : padded[row][inside + source * channels + c];
        }
      });
      for (int64_t row = 0; row < height; ++row) {
        T* const out = y + (image * rows.size + top + row) * length;
        const Terms<W>& terms = across.TermsOf(padded[row]);
        if (!streamed) {
          WeightedSum<From::kScratch>(terms, 0, length, out, i + 1 < end ? out + length : nullptr);
        } else if constexpr (std::is_same_v<T, W>) {
          StreamWeightedSum(terms, length, out, ahead);
        }
      }
    }
    if (streamed) FinishStreaming();
  };
  threads.For(window.batch * bands, CeilDiv(RowsPerBlock(window), band), filter_bands);
}

// Gathers the gradient of each padded position, and folds that of the pads onto their sources.
template <Isa kIsa, typename T>
void SeparableFilterCpu<kIsa, T>::Backward(const Filter& filter, const T* dy, T* dx) const {
  using W = Wide<T>;
  const Window& window = filter.window;
  if (window.empty()) return;
  const Axis &rows = window.rows, &columns = window.columns;
  const int64_t channels = window.channels, length = window.row_length();
  RequireFitsInMemory({2, columns.padded(), channels}, sizeof(W));
  const int64_t margin = (columns.taps - 1) * channels, padded_length = length + margin;

  threads.For(window.batch * rows.size, RowsPerBlock(window), [&](int64_t begin, int64_t end) {
    const ScratchRows<W> scratch(2, padded_length + margin, margin);
    std::fill_n(scratch[0], padded_length + margin, 0);
    W *const summed = scratch[0] + margin, *const padded = scratch[1] + margin;
    W* const inside = padded + columns.before() * channels;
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
      WeightedSum<From::kImages>(down, 0, length, summed);
      WeightedSum<From::kScratch>(across, 0, padded_length, padded);
      columns.ForEachPad([&](int64_t position, int64_t source) {
        for (int64_t c = 0; source >= 0 && c < channels; ++c)
          inside[source * channels + c] += padded[position * channels + c];
      });
      WeightedSum<From::kScratch>(copy, 0, length, dx + row * length);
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
