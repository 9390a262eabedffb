// Shortest augmenting paths over column prices, after Jonker and Volgenant (1987).
//
// A tall problem is transposed, so every row gets a column. Each row first claims its cheapest
// column. Each one that lost its claim then runs Dijkstra's search for a free column, and the rows
// along the path move over. losses/_linear_sum_assignment_py.py makes the same float64 sums in the
// same order, and so breaks ties alike: change both or neither.
#include "custom_ops/losses/linear_sum_assignment/linear_sum_assignment_cpu.h"
#include "custom_ops/runtime/simd/lanes.h"
#include "custom_ops/runtime/simd/scratch_rows.h"

namespace tfa {
namespace {

using Doubles = Vec<double>;
constexpr int kStep = kLanes<double>;
// Rows are padded to two vectors of doubles, so that two minima are under way at once.
constexpr int kPair = 2 * kStep;
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int32_t kNone = -1;
// Costs above kHuge are multiplied by kShrink, which is exact, so that no sum overflows.
constexpr double kHuge = 0x1p960, kShrink = 0x1p-64;

// The least lane of `vector_at(j)`, for the vectors that cover `width` columns.
template <typename VectorAt>
TFA_INLINE double LeastOver(int64_t width, const VectorAt& vector_at) {
  Doubles even = Splat<Doubles>(kInfinity), odd = even;
  for (int64_t j = 0; j < width; j += kPair) {
    even = Min(even, vector_at(j));
    odd = Min(odd, vector_at(j + kStep));
  }
  return LeastLane(Min(even, odd));
}

TFA_INLINE Doubles LoadDoubles(const double* from) { return Load(from); }

TFA_INLINE Doubles LoadDoubles(const float* from) {
#if defined(__AVX512F__)
  return _mm512_maskz_cvtps_pd(0xff, LoadRaw<__m256>(from));
#elif defined(TFA_BUILD_AVX2) && !defined(TFA_BUILD_AVX512)
  return _mm256_cvtps_pd(LoadRaw<__m128>(from));
#else
  return __builtin_convertvector(LoadRaw<Vec<float, kStep> >(from), Doubles);
#endif
}

int64_t PaddedWidth(int64_t columns) { return CeilDiv(columns, kPair) * kPair; }

// Holds one problem at a time, of at most the given size.
template <typename T>
class Solver {
 public:
  Solver(int64_t most_rows, int64_t most_columns)
      : most_width_(PaddedWidth(most_columns)),
        cost_(most_rows * most_width_),
        row_least_(most_rows),
        waiting_(most_rows),
        settled_(most_rows),
        row_of_(most_width_),
        price_(most_width_),
        rank_(most_width_),
        distance_(most_width_),
        previous_(most_width_) {}

  void Solve(const Problems& problems, int64_t b, const T* cost, bool maximize,
             int32_t* assignment) {
    const bool transposed = problems.num_rows[b] > problems.num_columns[b];
    rows_ = std::min(problems.num_rows[b], problems.num_columns[b]);
    columns_ = std::max(problems.num_rows[b], problems.num_columns[b]);
    if (rows_ == 0) return;
    problem_ = b;
    width_ = PaddedWidth(columns_);
    factor_ = maximize ? -1 : 1;
    for (int64_t j = 0; j < width_; ++j) row_of_[j] = kNone, price_[j] = 0, rank_[j] = j;

    if (transposed) Transpose(cost, problems.columns);
    int64_t losers = 0;
    for (int32_t i = 0; i < rows_; ++i) {
      if (!transposed) std::copy_n(cost + i * problems.columns, columns_, Row(i));
      if (!Claim(i)) waiting_[losers++] = i;
    }
    if constexpr (std::is_same_v<T, double>) ShrinkIfHuge();
    for (int64_t k = 0; k < losers; ++k) Augment(waiting_[k]);

    for (int32_t j = 0; j < columns_; ++j) {
      if (transposed) {
        assignment[j] = row_of_[j];
      } else if (row_of_[j] != kNone) {
        assignment[row_of_[j]] = j;
      }
    }
  }

 private:
  struct Settled {
    int64_t column;
    double distance, price;
  };

  T* Row(int64_t i) const { return cost_ + i * width_; }

  void Transpose(const T* cost, int64_t stride) {
    constexpr int kBlock = 16;
    for (int64_t first = 0; first < columns_; first += kBlock) {
      const int64_t count = std::min<int64_t>(kBlock, columns_ - first);
      for (int64_t i = 0; i < rows_; ++i) {
        const T* from = cost + first * stride + i;
        T* to = Row(i) + first;
        for (int64_t j = 0; j < count; ++j) to[j] = from[j * stride];
      }
    }
  }

  // Checks row i, and gives it the first of its cheapest columns if that is free.
  bool Claim(int32_t i) {
    using V = Vec<T>;
    using Indices = decltype(V{} < V{});
    constexpr T kForbidden = kInfinity;
    const T sign = factor_;
    T* row = Row(i);
    std::fill(row + columns_, row + width_, sign * kForbidden);
    V least = Splat<V>(kForbidden), worst = least;
    Indices where = {}, at = LaneNumbers<Indices>();
    for (int64_t j = 0, width = width_; j < width; j += kLanes<T>, at += kLanes<T>) {
      const V cost = sign * Load(row + j);
      where = cost < least ? at : where;
      least = Min(least, cost);
      worst = cost == cost ? worst : -kForbidden;
    }
    const T cheapest = LeastLane(Min(least, worst));
    if (cheapest == -kForbidden) RefuseValueIn(row);
    row_least_[i] = cheapest;
    const int64_t column = LeastLane(least == cheapest ? where : INT32_MAX);
    if (cheapest == kForbidden || row_of_[column] != kNone) return false;
    row_of_[column] = i;
    rank_[column] += width_;
    return true;
  }

  [[noreturn]] void RefuseValueIn(const T* row) const {
    while (factor_ * *row > -kInfinity) ++row;
    Fail(Code::kInvalidArgument, "`cost` must not hold NaN or ", -factor_ * kInfinity, ", got ",
         *row, " in problem ", problem_, ".");
  }

  void ShrinkIfHuge() {
    const double peak = -LeastOver(rows_ * width_, [cost = Row(0)](int64_t j) {
      const Doubles magnitude = Abs(LoadDoubles(cost + j));
      return magnitude < kInfinity ? -magnitude : 0.0;
    });
    if (peak <= kHuge) return;
    factor_ *= kShrink;
    for (int64_t i = 0; i < rows_; ++i) row_least_[i] *= kShrink;
  }

  // Shortens the paths that can go on through `row`, and returns the least distance left.
  // `own` is what the row pays now, for column `via`. Taking it off first keeps a row of huge
  // equal costs, as padding often is, from swallowing the digits of the others.
  double Relax(const T* row, double own, double base, double via) {
    const double factor = factor_, *price = price_;
    double *distance = distance_, *previous = previous_;
    return LeastOver(width_, [=](int64_t j) {
      const Doubles through = factor * LoadDoubles(row + j) - own - Load(price + j) + base;
      const Doubles before = Load(distance + j), after = Min(before, through);
      Store(through < before ? via : Load(previous + j), previous + j);
      Store(after, distance + j);
      return after;
    });
  }

  // Of the columns at distance `reach`, the first that is free, or else the first.
  int64_t Nearest(double reach) const {
    const double *distance = distance_, *rank = rank_;
    const int64_t best = LeastOver(width_, [=](int64_t j) {
      return Load(distance + j) == reach ? Load(rank + j) : kInfinity;
    });
    return best < width_ ? best : best - width_;
  }

  void Augment(int32_t start) {
    RequireFeasible(row_least_[start]);
    std::fill_n(&distance_[0], width_, kInfinity);
    std::fill_n(&previous_[0], width_, kNone);
    double reach = Relax(Row(start), row_least_[start], 0, kNone);
    int64_t count = 0, column;
    for (;;) {
      RequireFeasible(reach);
      column = Nearest(reach);
      if (row_of_[column] == kNone) break;
      const double price = price_[column];
      settled_[count++] = {column, reach, price};
      // This takes the column out of the search without a mask.
      distance_[column] = kInfinity, price_[column] = -kInfinity;
      const T* row = Row(row_of_[column]);
      reach = Relax(row, factor_ * row[column], reach + price, column);
    }
    for (int64_t k = 0; k < count; ++k)
      price_[settled_[k].column] = settled_[k].price - (reach - settled_[k].distance);
    rank_[column] += width_;
    for (int64_t from; (from = previous_[column]) != kNone; column = from)
      row_of_[column] = row_of_[from];
    row_of_[column] = start;
  }

  void RequireFeasible(double distance) const {
    Require(distance < kInfinity, "`cost` is infeasible: its infinities leave problem ", problem_,
            " no complete assignment.");
  }

  const int64_t most_width_;
  int64_t problem_ = 0, rows_ = 0, columns_ = 0, width_ = 0;
  double factor_ = 1;  // Turns what `cost_` holds into what is minimised.
  AlignedArray<T> cost_;
  AlignedArray<double> row_least_;
  AlignedArray<int32_t> waiting_;
  std::vector<Settled> settled_;
  AlignedArray<int32_t> row_of_;
  // Indices are doubles too, to share lanes with the distances. A column's rank is its index, plus
  // the width once it is taken; `previous_` is the column before it on its shortest path.
  AlignedArray<double> price_, rank_, distance_, previous_;
};

}  // namespace

template <Isa kIsa, typename T>
void LinearSumAssignmentCpu<kIsa, T>::Solve(const Problems& problems, const T* cost, bool maximize,
                                            int32_t* assignment) const {
  const int64_t size = problems.rows * problems.columns;
  std::fill_n(assignment, problems.batch * problems.rows, kNone);
  if (size == 0) return;
  // How long a problem takes depends on its values, so each thread should get several blocks.
  const int64_t block =
      std::min(BlockFor(size), std::max(BlockFor(16 * size), problems.batch / 64));
  threads.For(problems.batch, block, [&](int64_t begin, int64_t end) {
    const auto [shorter, longer] = std::minmax(problems.rows, problems.columns);
    Solver<T> solver(shorter, longer);
    for (int64_t b = begin; b < end; ++b)
      solver.Solve(problems, b, cost + b * size, maximize, assignment + b * problems.rows);
  });
}

template struct LinearSumAssignmentCpu<kThisIsa, float>;
template struct LinearSumAssignmentCpu<kThisIsa, double>;

}  // namespace tfa
