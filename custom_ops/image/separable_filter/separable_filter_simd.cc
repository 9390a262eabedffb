// Each output row is a weighted sum of input rows, and then of shifted copies of that sum. Rows are
// flat arrays throughout, so the number of channels only sets the length of a shift.
#include "custom_ops/image/separable_filter/separable_filter.h"
#include "custom_ops/runtime/simd.h"

namespace tfa {
namespace {

template <typename T>
struct Term {
  const T* values;
  Wide<T> weight;
};

template <typename T>
using Terms = std::vector<Term<T>>;

template <int kVectors, typename In, typename Out>
TFA_INLINE void SumVectors(const Terms<In>& terms, Wide<In> bias, int64_t at, Out* out) {
  using V = Vec<Wide<In>>;
  V sums[kVectors];
  for (V& sum : sums) sum = Splat<V>(bias);
  for (const auto [values, weight] : terms) {
#pragma GCC unroll 8
    for (int i = 0; i < kVectors; ++i) sums[i] += weight * Load(values + at + i * kLanes<In>);
  }
#pragma GCC unroll 8
  for (int i = 0; i < kVectors; ++i) Store(sums[i], out + at + i * kLanes<In>);
}

// out[i] = bias + the sum of weight * values[i]. `out` must not overlap any term. The `count`
// elements at `upcoming` are fetched meanwhile, so that the next pass does not wait for memory.
template <typename In, typename Out, typename Next = Out>
__attribute__((noinline)) void WeightedSum(const Terms<In>& terms, Wide<In> bias, int64_t count,
                                           Out* out, const Next* upcoming = nullptr) {
  constexpr int kStep = kLanes<In>, kLine = 64 / sizeof(Next);
  // Enough independent sums to hide the latency of an addition.
  constexpr int kVectors = sizeof(In) == 2 || sizeof(Out) == 2 ? 4 : 8;
  if (count < kStep) {
    for (int64_t at = 0; at < count; ++at) {
      Wide<In> sum = bias;
      for (const auto [values, weight] : terms) sum += weight * Widen(values[at]);
      out[at] = Narrow<Out>(sum);
    }
    return;
  }
  int64_t at = 0;
  for (; at + kVectors * kStep <= count; at += kVectors * kStep) {
    for (int i = 0; upcoming && i < kVectors * kStep; i += kLine)
      __builtin_prefetch(upcoming + at + i);
    SumVectors<kVectors>(terms, bias, at, out);
  }
  // The last vector overlaps the one before it.
  for (; at < count; at += kStep) SumVectors<1>(terms, bias, std::min(at, count - kStep), out);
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

// Consecutive rows share most of their input, so a block has several even if they are long.
void ForRows(const Threads& threads, const Window& window, const Threads::Body& body) {
  if (window.empty()) return;
  const int64_t cost = window.row_length() * CeilDiv(window.rows.taps + window.columns.taps, 16);
  threads.For(window.batch * window.rows.size, std::max<int64_t>(8, BlockFor(cost)), body);
}

}  // namespace

template <Isa kIsa, typename T>
void SeparableLoops<kIsa, T>::Forward(const Threads& threads, const Filter& filter,
                                      Wide<T> constant, const T* x, T* y) {
  using W = Wide<T>;
  const Axis &rows = filter.window.rows, &columns = filter.window.columns;
  const int64_t channels = filter.window.channels, length = filter.window.row_length();
  W constant_column = 0;
  for (int64_t i = 0; i < rows.taps; ++i) constant_column += filter.vertical[i] * constant;

  ForRows(threads, filter.window, [&](int64_t begin, int64_t end) {
    std::vector<W> padded = ZeroRow<W>(columns.padded(), channels);
    W* const inside = &padded[columns.before() * channels];
    const Terms<W> across = Shifts(filter, padded.data(), channels);
    Terms<T> down(rows.taps);
    for (int64_t row = begin; row < end; ++row) {
      const int64_t top = row % rows.size;
      W bias = 0;
      down.clear();
      for (int64_t i = 0; i < rows.taps; ++i) {
        if (const int64_t source = rows.Source(top + i); source >= 0) {
          down.push_back({x + (row - top + source) * length, filter.vertical[i]});
        } else {
          bias += filter.vertical[i] * constant;
        }
      }
      WeightedSum(down, bias, length, inside, y + row * length);
      columns.ForEachPad([&](int64_t position, int64_t source) {
        if (source < 0) {
          std::fill_n(&padded[position * channels], channels, constant_column);
        } else {
          std::copy_n(inside + source * channels, channels, &padded[position * channels]);
        }
      });
      const int64_t next = std::max<int64_t>(0, rows.Source(top + rows.taps));
      WeightedSum(across, W{0}, length, y + row * length, x + (row - top + next) * length);
    }
  });
}

// Gathers the gradient of each padded position, and folds that of the pads onto their sources.
template <Isa kIsa, typename T>
void SeparableLoops<kIsa, T>::Backward(const Threads& threads, const Filter& filter, const T* dy,
                                       T* dx) {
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
      WeightedSum(down, W{0}, length, summed);
      WeightedSum(across, W{0}, padded.size(), padded.data());
      columns.ForEachPad([&](int64_t position, int64_t source) {
        for (int64_t c = 0; source >= 0 && c < channels; ++c)
          inside[source * channels + c] += padded[position * channels + c];
      });
      WeightedSum(copy, W{0}, length, dx + row * length);
    }
  });
}

template struct SeparableLoops<kThisIsa, Half>;
template struct SeparableLoops<kThisIsa, BFloat16>;
template struct SeparableLoops<kThisIsa, float>;
template struct SeparableLoops<kThisIsa, double>;
template void SeparableLoops<kThisIsa, uint8_t>::Forward(const Threads&, const Filter&, float,
                                                         const uint8_t*, uint8_t*);

}  // namespace tfa
