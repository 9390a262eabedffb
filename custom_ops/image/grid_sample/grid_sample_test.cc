#include "custom_ops/image/grid_sample/grid_sample_cpu.h"
#include "custom_ops/image/grid_sample/grid_sample_gpu.h"
#include "custom_ops/image/grid_sample/grid_sample_reference.h"

namespace tfa::testing {
namespace {

template <typename T>
void RunOnCpu(Isa isa, const Threads& threads, GridCase<T>& c) {
  HostMemory memory;
  WithIsa(isa, [&](auto constant) { c.Run(memory, GridSampleCpu<constant, T, Wide<T>>{threads}); });
}

// Calls `check` with a fresh copy's results from the GPU's steps and from each instruction set.
template <typename T, typename Check>
void RunEverywhere(const GridCase<T>& given, Check check) {
  HostMemory memory;
  GridCase<T> c = given;
  c.Run(memory, GridSampleGpu<HostLauncher, T, Wide<T>>{});
  check(c);
  ForEachIsa([&](Isa isa) {
    RunOnCpu(isa, Threads(), c = given);
    check(c);
  });
}

const auto kCheckEverywhere = [](const auto& given) {
  RunEverywhere(given, [](const auto& c) { c.Check(); });
};

TFA_TEST(EveryDtypeAndChannelCountMatchesTheReference) {
  for (const int64_t channels : {0, 1, 2, 3, 4, 5, 16, 23}) {
    for (const Shape& images : {Shape{2, 7, 6, channels}, {2, 5, 6, 7, channels}}) {
      for (const Sampling& s : EveryGridSampling(images, 19)) {
        kCheckEverywhere(GridCase<float>(s));
        kCheckEverywhere(GridCase<double>(s));
      }
    }
    for (const Sampling& s : EveryBicubicTransform({2, 7, 6, channels}, 19))
      kCheckEverywhere(GridCase<uint8_t>(s));
  }
}

TFA_TEST(ThinAndEmptyShapes) {
  for (const Shape& images :
       {Shape{2, 1, 1, 1}, {1, 2, 3, 3}, {1, 9, 1, 2}, {0, 3, 3, 3}, {1, 1, 2, 1, 3}}) {
    for (const int64_t rows : {0, 5}) {
      for (const Sampling& s : EveryGridSampling(images, rows))
        kCheckEverywhere(GridCase<float>(s));
    }
  }
}

TFA_TEST(HundredsOfPointsMayShareAnAnchor) {
  for (const Shape& images : {Shape{2, 2, 3, 5}, {1, 2, 2, 2, 1}}) {
    for (const Sampling& s : EveryGridSampling(images, 150))
      kCheckEverywhere(GridCase<float>(s, 1.2));
  }
}

TFA_TEST(TheGpuSumsACrowdedCellInRunsOfRuns) {
  for (const int taps : {1, 2}) {
    const int64_t points = (2 << 18) + 4321;
    const Sampling s = SamplingAtGrid({2, 2, 2, 1}, {1, points, 2}, {taps, Border::kEdge, true});
    std::vector<double> grid(2 * points, -0.5), upstream(2 * points, 1), gradient(8);
    std::fill(upstream.begin() + points, upstream.end(), 2);
    // These points of another cell move the crowd off the runs' boundaries.
    if (taps == 1) std::fill_n(grid.begin(), 2 * (points - 77), 0.5);
    GridSampleGpu<HostLauncher, double, double>{}.ForImages(s, grid.data(), upstream.data(),
                                                            gradient.data());
    const double nearest[] = {77, 0, 0, points - 77}, sixteenths[] = {9, 3, 3, 1};
    for (int i = 0; i < 8; ++i)
      TFA_EXPECT(gradient[i] ==
                     (1 + i / 4) * (taps == 1 ? nearest[i % 4] : sixteenths[i % 4] * points / 16),
                 i);
  }
}

TFA_TEST(AnyThreadCountGivesTheSameBits) {
  for (const Shape& images : {Shape{1, 101, 131, 3}, {3, 11, 10, 9, 21}, {1, 31, 20, 19, 1}}) {
    for (const Sampling& s : EveryGridSampling(images, 900)) {
      GridCase<float> one(s), many = one;
      RunOnCpu(BestIsa(), Threads(), one);
      RunOnCpu(BestIsa(), NewThreads(5), many);
      TFA_EXPECT(one.output == many.output && one.for_images == many.for_images &&
                 one.for_points == many.for_points);
    }
  }
}

TFA_TEST(AVolumesGridGoesInStripsThatTakeEachPointOnce) {
  for (const int64_t channels : {1, 3}) {
    const GridOptions options{2, Border::kEdge, false};
    GridCase<float> one(SamplingAtGrid({1, 13, 11, 15, channels}, {1, 3, 71, 67, 3}, options), 1);
    GridCase<float> many = one;
    RunOnCpu(BestIsa(), Threads(), one);
    one.Check();
    RunOnCpu(BestIsa(), NewThreads(5), many);
    TFA_EXPECT(one.output == many.output && one.for_images == many.for_images &&
               one.for_points == many.for_points);
  }
}

TFA_TEST(WildCoordinatesStayInBounds) {
  const float wild[] = {NAN, INFINITY, -INFINITY, 3e38, -3e38, 0x1p31, -0x1p31, -1, 0, 1, 3};
  for (const Shape& images : {Shape{2, 5, 6, 3}, {1, 2, 1, 3, 1}, {2, 6, 5, 7, 1}}) {
    for (const Sampling& s : EveryGridSampling(images, 50)) {
      GridCase<float> given(s);
      for (float& x : given.coordinates)
        if (Uniform(0, 1) < 0.3) x = wild[static_cast<int>(Uniform(0, std::size(wild)))];
      RunEverywhere(given, [](const auto& c) {
        // The cubic's weights add up to at most 1.375 in size.
        const double most = std::pow(1.376, c.s.axes);
        for (const float y : c.output) TFA_EXPECT(std::abs(y) < most || (c.has_points() && y != y));
      });
    }
  }
}

TFA_TEST(BadShapesAreNamed) {
  const auto at = [](Shape images, Shape grid) {
    return [=] { SamplingAtGrid(images, grid, {2, Border::kEdge, false}); };
  };
  TFA_EXPECT(Rejects(at({1, 2, 2}, {1, 2}), "`images`"));
  TFA_EXPECT(Rejects(at({1, 0, 2, 2, 1}, {1, 3}), "`images`"));
  TFA_EXPECT(Rejects(at({1, 1, 1, kLongestSide + 1, 1}, {1, 3}), "`images`"));
  TFA_EXPECT(Rejects(at({1, 2, 2, 2, 1}, {1, 4, 2}), "`grid`"));
  TFA_EXPECT(Rejects(at({3, 2, 2, 1}, {2, 2}), "`grid`"));
}

}  // namespace
}  // namespace tfa::testing
