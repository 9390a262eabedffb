#include "custom_ops/losses/soft_dtw/soft_dtw_cpu.h"
#include "custom_ops/losses/soft_dtw/soft_dtw_gpu.h"
#include "custom_ops/runtime/testing/either_device.h"

namespace tfa::testing {
namespace {

template <typename T>
struct Case {
  using W = Wide<T>;
  using Results = std::vector<std::vector<W>>;  // The losses, and the gradients for x and y.

  int64_t size, x_steps, y_steps, features;
  W gamma;
  std::vector<T> x = Random<T>(size * x_steps * features, -1, 1);
  std::vector<T> y = Random<T>(size * y_steps * features, -1, 1);
  std::vector<W> upstream = Random<W>(size, -1, 1);
  std::vector<int32_t> x_lengths = Pad(x, x_steps), y_lengths = Pad(y, y_steps);

  // The first example is whole. Padding holds NaN.
  std::vector<int32_t> Pad(std::vector<T>& series, int64_t steps) const {
    std::vector<int32_t> lengths;
    for (int64_t i = 0; i < size; ++i) {
      lengths.push_back(i == 0 ? steps : Uniform(0, steps + 1));
      std::fill_n(series.begin() + (i * steps + lengths[i]) * features,
                  (steps - lengths[i]) * features, Narrow<T>(NAN));
    }
    return lengths;
  }

  DtwBatch Batch() const {
    return CheckDtwBatch(HostMemory(), {size, x_steps, features}, {size, y_steps, features},
                         {x_lengths.data(), {size}}, {y_lengths.data(), {size}}, &gamma);
  }

  template <typename Algorithms>
  Results Run(const Algorithms& dtw) const {
    const DtwBatch batch = Batch();
    const DtwInputs<T> inputs{batch, x.data(), y.data(), &gamma};
    std::vector<double> borders(ElementCount(batch.borders_shape()));
    std::vector<W> losses(size), d_x(x.size()), d_y(y.size());
    std::vector<W> inflows(DtwInflows<W>::SizeFor(batch));
    dtw.Forward(inputs, borders.data());
    HostLauncher().ForEach(size, DtwLossStep<W>{batch, borders.data(), losses.data()});
    dtw.Backward(
        inputs, {borders.data(), upstream.data(), {batch, inflows.data()}, d_x.data(), d_y.data()});
    return {losses, d_x, d_y};
  }

  template <typename Check>
  void RunEverywhere(const Check& check) const {
    ForEachIsa([&](auto isa) { check(Run(SoftDtwCpu<isa, T>{NewThreads(3)})); });
    check(Run(SoftDtwGpu<HostLauncher, T>{}));
  }

  // A cell's probability comes from the totals of the ways to it and of the ways on from it.
  void Check(double slack) const {
    std::vector<double> losses(size), d_x(x.size()), d_y(y.size());
    for (int64_t b = 0; b < size; ++b) {
      const int64_t n = x_lengths[b], m = y_lengths[b];
      const auto in_x = [&](int64_t i, int64_t f) { return (b * x_steps + i) * features + f; };
      const auto in_y = [&](int64_t j, int64_t f) { return (b * y_steps + j) * features + f; };
      const auto gap = [&](int64_t cell, int64_t f) {
        return double(Widen(x[in_x(cell / m, f)])) - Widen(y[in_y(cell % m, f)]);
      };
      std::vector<double> costs(n * m);
      for (int64_t k = 0; k < n * m * features; ++k)
        costs[k / features] += std::pow(gap(k / features, k % features), 2);
      const auto to = Totals(costs, m), from = Totals({costs.rbegin(), costs.rend()}, m);
      losses[b] = n * m > 0 ? to.back() : n == m ? 0 : INFINITY;
      for (int64_t cell = 0; cell < n * m; ++cell) {
        const double through = to[cell] + from[n * m - 1 - cell] - costs[cell];
        const double weight = 2 * upstream[b] * std::exp((losses[b] - through) / gamma);
        for (int64_t f = 0; f < features; ++f) {
          d_x[in_x(cell / m, f)] += weight * gap(cell, f);
          d_y[in_y(cell % m, f)] -= weight * gap(cell, f);
        }
      }
    }
    RunEverywhere([&](const Results& found) {
      ExpectNear(found[0], losses, 32, "losses");
      ExpectNear(found[1], d_x, slack, "d_x");
      ExpectNear(found[2], d_y, slack, "d_y");
    });
  }

  std::vector<double> Totals(std::vector<double> table, int64_t width) const {
    for (int64_t cell = 1; cell < int64_t(table.size()); ++cell) {
      const bool has_up = cell >= width, has_left = cell % width > 0;
      const double ways[] = {has_up ? table[cell - width] : INFINITY,
                             has_left ? table[cell - 1] : INFINITY,
                             has_up && has_left ? table[cell - width - 1] : INFINITY};
      const double least = *std::min_element(ways, ways + 3);
      double sum = 0;
      for (const double way : ways) sum += std::exp((least - way) / gamma);
      table[cell] += least - gamma * std::log(sum);
    }
    return table;
  }
};

TFA_TEST(EverySizeAroundVectorsAndTiles) {
  for (const int64_t n : {0, 1, 2, 15, 17, 64, 65, 131}) {
    for (const int64_t m : {0, 1, 5, 16, 63, 128, 129})
      Case<float>{3, n, m, 1 + n % 3, 1}.Check(64);
  }
  Case<float>{0, 3, 3, 1, 1}.Check(0);
}

TFA_TEST(EveryTypeAndManyFeatures) {
  FloatTypes::ForEach([](auto tag) {
    using T = typename decltype(tag)::type;
    // Doubles also show ten roundings of the totals, which are about 50 for each feature.
    for (const int64_t features : {0, 4, 33, 70})
      Case<T>{2, 70, 21, features, 5}.Check(128 + (sizeof(T) == 8 ? 500 * features : 0));
  });
}

// Each distance is rounded once, and a share magnifies that by 1 / gamma. Totals add no error.
TFA_TEST(LongSeriesWithSmallGamma) { Case<float>{1, 700, 600, 2, 0.01f}.Check(2 / 0.01); }

TFA_TEST(ExamplesAndWavesGiveTheSameBits) {
  const Case<float> c{3, 200, 150, 3, 2};
  ForEachIsa([&](auto isa) {
    TFA_EXPECT(c.Run(SoftDtwCpu<isa, float>{}) == c.Run(SoftDtwCpu<isa, float>{NewThreads(4)}));
  });
}

TFA_TEST(NanSpoilsOnlyItsOwnExample) {
  for (int i = 0; i < 19; ++i) {
    Case<float> c{6, 19, 19, 1, 1};
    (i % 2 ? c.x : c.y)[i] = NAN;
    c.RunEverywhere([&](const auto& found) {
      TFA_EXPECT(std::isnan(found[0][0]) && std::isnan(found[1][0]) && !std::isnan(found[0][1]));
      for (size_t k = 19; k < c.x.size(); ++k) TFA_EXPECT(std::isfinite(found[1][k] + found[2][k]));
    });
  }
}

TFA_TEST(RejectsLengthsOffByOneAndBadGammas) {
  Case<float> c{2, 4, 3, 1, 1};
  const auto rejects = [&](auto& slot, auto value, const char* name) {
    std::swap(slot, value);
    TFA_EXPECT(Rejects([&] { c.Batch(); }, name), name, slot);
    slot = value;
  };
  for (const int32_t length : {-1, 5}) rejects(c.x_lengths[1], length, "`x_lengths`");
  for (const int32_t length : {-1, 4}) rejects(c.y_lengths[1], length, "`y_lengths`");
  for (const float gamma : {-1.0f, NAN, INFINITY}) rejects(c.gamma, gamma, "`gamma`");
}

}  // namespace
}  // namespace tfa::testing
