#include "custom_ops/image/distance_transform/distance_transform_cpu.h"
#include "custom_ops/image/distance_transform/distance_transform_simd_search.h"
#include "custom_ops/runtime/simd/lanes.h"

namespace tfa {
namespace {

// Sweeps `count` neighbouring columns down and up.
template <typename W>
void SweepColumns(const uint8_t* __restrict image, int64_t height, int64_t stride, int64_t count,
                  W* __restrict vertical) {
  for (int64_t i = 0; i < count; ++i) vertical[i] = image[i] ? INFINITY : 0;
  for (int64_t row = stride; row < height * stride; row += stride) {
    for (int64_t i = row; i < row + count; ++i) {
      const W further = vertical[i - stride] + 1;
      vertical[i] = image[i] ? further : 0;
    }
  }
  for (int64_t row = (height - 2) * stride; row >= 0; row -= stride) {
    for (int64_t i = row; i < row + count; ++i)
      vertical[i] = Min(vertical[i], vertical[i + stride] + 1);
  }
}

// Turns the steps of `count` neighbouring columns, at most a vector, into squared distances.
template <typename W>
void SolveColumns(const Masks& masks, Pass pass, Search<W>& search, int64_t count, W* columns) {
  using V = Vec<W>;
  constexpr int kStep = kLanes<W>;
  const int64_t height = masks.height, stride = masks.row_length();
  const W step = pass.step;
  W* squares = search.squares();
  V floor = Splat<V>(INFINITY);
  for (int64_t y = 0; y < height; ++y) {
    const W* row = columns + y * stride;
    const V lengths = (count == kStep ? Load(row) : LoadPartial(row, count)) * step;
    Store(lengths * lengths, squares + y * kStep);
    floor = Min(floor, lengths * lengths);
  }
  search.SetWeight(pass.weight);
  int64_t y = 0;
  for (; y < height; ++y) {
    V least = Load(squares + y * kStep);
    if (!search.Lower(squares + y * kStep, floor, least)) break;
    W* row = columns + y * stride;
    count == kStep ? Store(least, row) : StorePartial(least, row, count);
  }
  if (y == height) return;
  // Each column is solved in one run of memory: a row's length apart, its pixels evict each other.
  pass.step = 0;
  std::vector<W> solved(count * height);
  for (int64_t x = 0; x < count; ++x)
    Envelope<W>{pass, squares + x, &solved[x * height], height, kStep, 1}.Solve();
  for (; y < height; ++y) {
    for (int64_t x = 0; x < count; ++x) columns[y * stride + x] = solved[x * height + y];
  }
}

// The last pass. `best` has room for a row and a vector.
template <typename W>
void SolveRow(const Masks& masks, Pass pass, Search<W>& search, W* __restrict best,
              W* __restrict row) {
  using V = Vec<W>;
  const int64_t length = masks.row_length();
  const W step = pass.step, farthest = pass.farthest;
  W* squares = search.squares();
  for (int64_t i = 0; i < length; ++i)
    best[i] = squares[i] = step > 0 ? (row[i] * step) * (row[i] * step) : row[i];
  V lows = Splat<V>(INFINITY);
  for (int64_t i = 0; i < length; i += kLanes<W>) lows = Min(lows, Load(squares + i));
  const V floor = Splat<V>(LeastLane(lows));

  search.SetWeight(pass.weight);
  for (int64_t i = 0; i < length; i += kLanes<W>) {
    V least = Load(best + i);
    if (!search.Lower(squares + i, floor, least)) {
      pass.step = 0;
      for (int64_t c = 0; c < masks.channels; ++c)
        Envelope<W>{pass, squares + c, row + c, masks.width, masks.channels, masks.channels}
            .Solve();
      return;
    }
    Store(least, best + i);
  }
  for (int64_t i = 0; i < length; ++i) row[i] = Min(std::sqrt(best[i]), farthest);
}

template <typename W>
void SolveRows(const Masks& masks, Metrics metrics, int64_t begin, int64_t end, W* distances) {
  const int64_t length = masks.row_length(), rows = masks.depth * masks.height;
  Search<W> search(masks.width, masks.channels);
  // Zero past the end, so that those lanes ask for no search.
  std::vector<W> best(length + kLanes<W>);
  for (int64_t row = begin; row < end; ++row) {
    const Pass pass = Pass::Across(masks, metrics[row / rows]);
    SolveRow(masks, pass, search, best.data(), distances + row * length);
  }
}

template <typename W>
void SolveWholeRows(const Masks& masks, Pass pass, int64_t begin, int64_t end, W* distances) {
  const int64_t length = masks.row_length(), channels = masks.channels;
  WholeSearch search(masks);
  std::vector<W> steps;
  for (W* row = distances + begin * length; row < distances + end * length; row += length) {
    if (search.Solve(row)) continue;
    steps.assign(row, row + length);
    for (int64_t c = 0; c < channels; ++c)
      Envelope<W>{pass, &steps[c], row + c, masks.width, channels, channels}.Solve();
  }
}

}  // namespace

template <Isa kIsa, typename W>
void DistanceTransformCpu<kIsa, W>::Forward(const Masks& masks, Metrics metrics,
                                            const uint8_t* images, W* distances) const {
  if (masks.size() == 0) return;
  const int64_t side = masks.outer_side(), stride = masks.outer_stride();
  const int64_t strip = std::min<int64_t>(masks.are_volumes ? 1024 : 256, stride);
  const int64_t strips = CeilDiv(stride, strip);
  threads.For(masks.batch * strips, BlockFor(side * strip), [&](int64_t begin, int64_t end) {
    for (int64_t index = begin; index < end; ++index) {
      const int64_t x = index % strips * strip, at = index / strips * side * stride + x;
      SweepColumns(images + at, side, stride, std::min(strip, stride - x), distances + at);
    }
  });

  const int64_t length = masks.row_length(), planes = masks.batch * masks.depth;
  const int64_t vectors = masks.are_volumes ? CeilDiv(length, kLanes<W>) : 0;
  threads.For(planes * vectors, BlockFor(masks.height * kLanes<W>),
              [&](int64_t begin, int64_t end) {
                Search<W> search(masks.height, kLanes<W>);
                for (int64_t index = begin; index < end; ++index) {
                  const int64_t plane = index / vectors, x = index % vectors * kLanes<W>;
                  SolveColumns(masks, Pass::Down(metrics[plane / masks.depth]), search,
                               std::min<int64_t>(kLanes<W>, length - x),
                               distances + plane * masks.plane_size() + x);
                }
              });

  const Pass first = Pass::Across(masks, metrics[0]);
  const bool is_whole = metrics.count == 1 && first.step == 1 && first.weight == 1;
  threads.For(planes * masks.height, BlockFor(4 * length), [&](int64_t begin, int64_t end) {
    if (is_whole) return SolveWholeRows(masks, first, begin, end, distances);
    SolveRows(masks, metrics, begin, end, distances);
  });
}

template struct DistanceTransformCpu<kThisIsa, float>;
template struct DistanceTransformCpu<kThisIsa, double>;

}  // namespace tfa
