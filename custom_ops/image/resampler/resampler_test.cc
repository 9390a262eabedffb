#include "custom_ops/image/resampler/resampler_cpu.h"
#include "custom_ops/image/resampler/resampler_gpu.h"
#include "custom_ops/image/resampler/resampler_reference.h"
#include "custom_ops/runtime/algorithms/upload.h"

namespace tfa::testing {
namespace {

template <typename T, typename Q>
void RunOnCpu(Isa isa, const Threads& threads, Case<T, Q>& c) {
  HostMemory memory;
  WithIsa(isa, [&](auto constant) { c.Run(memory, ResamplerCpu<constant, T, Q>{threads}); });
}

template <typename T, typename Q>
void RunGpuSteps(Case<T, Q>& c) {
  HostMemory memory;
  c.Run(memory, ResamplerGpu<HostLauncher, T, Q>{});
}

// Calls `check` with a fresh copy's results from each instruction set and from the GPU's steps.
template <typename C, typename Check>
void RunEverywhere(const C& given, Check check) {
  for (int isa = -1; isa <= static_cast<int>(BestIsa()); ++isa) {
    C c = given;
    isa < 0 ? RunGpuSteps(c) : RunOnCpu(static_cast<Isa>(isa), Threads(), c);
    check(c);
  }
}

const auto kCheckEverywhere = [](const auto& given) {
  RunEverywhere(given, [](const auto& c) { c.Check(); });
};

TFA_TEST(EveryDtypeMatchesTheReference) {
  for (const int64_t channels : {1, 3, 6, 19}) {
    for (const Sampling& s : EverySampling({2, 17, 19, channels}, 13, 21))
      ForEachDtype(s, kCheckEverywhere);
  }
}

TFA_TEST(EveryChannelCount) {
  for (int64_t channels = 0; channels <= 33; ++channels) {
    for (const Sampling& s : EverySampling({1, 7, 6, channels}, 5, 9)) {
      kCheckEverywhere(Case<float, float>(s));
      kCheckEverywhere(Case<uint8_t, float>(s));
    }
  }
}

TFA_TEST(ThinAndEmptyShapes) {
  for (const Shape& images : {Shape{2, 1, 1, 1}, {1, 1, 9, 3}, {1, 9, 1, 2}, {0, 3, 3, 3}}) {
    for (const int64_t rows : {0, 1, 385}) {
      for (const Sampling& s : EverySampling(images, rows, 1)) {
        kCheckEverywhere(Case<float, float>(s));
        kCheckEverywhere(Case<uint8_t, float>(s));
      }
    }
  }
}

TFA_TEST(RowsOfSeveralVectorsAndTiles) {
  for (int64_t channels = 1; channels <= 4; ++channels) {
    for (const Sampling& s : EverySampling({2, 23, 61, channels}, 19, 53))
      kCheckEverywhere(Case<uint8_t, float>(s));
  }
}

TFA_TEST(AQuarterTurnReachesTheDevice) {
  // More than one step of the upload holds.
  const std::vector<double> angles(140, M_PI / 2);
  const HostLauncher launcher;
  double* t = launcher.Scratch<double>(140 * 8);
  launcher.ForEach(140, MatrixStep<double>{MotionCalled("rotate"), 3, 5,
                                           UploadToDevice(launcher, angles.data(), 140), t});
  const double expected[] = {0, -1, 3, 1, 0, -1, 0, 0};
  for (int i = 0; i < 140 * 8; ++i) TFA_EXPECT(Near(t[i], expected[i % 8], 1e-15), i);
}

TFA_TEST(HundredsOfPointsMayShareACell) {
  for (const Sampling& s : EverySampling({2, 2, 3, 5}, 30, 41))
    kCheckEverywhere(Case<float, float>(s));
}

TFA_TEST(AnyThreadCountGivesTheSameBits) {
  for (const Shape& images : {Shape{1, 101, 131, 3}, {3, 50, 41, 21}}) {
    for (const Sampling& s : EverySampling(images, 90, 117)) {
      Case<float, float> one(s), many = one;
      RunOnCpu(BestIsa(), Threads(), one);
      RunOnCpu(BestIsa(), NewThreads(5), many);
      TFA_EXPECT(one.output == many.output && one.for_images == many.for_images &&
                 one.for_points == many.for_points);
    }
  }
}

TFA_TEST(WildCoordinatesStayInBounds) {
  const float wild[] = {NAN, INFINITY, -INFINITY, 3e38, -3e38, 0x1p31, -0x1p31, -1, 0, 4, 5, 6};
  for (int round = 0; round < 20; ++round) {
    for (const Sampling& s : EverySampling({2, 5, 6, 3}, 7, 9)) {
      Case<float, float> given(s);
      for (float& x : given.coordinates)
        if (Uniform(0, 1) < 0.3) x = wild[static_cast<int>(Uniform(0, std::size(wild)))];
      const bool keeps_nan = given.has_points() && s.border == Border::kEdge;
      RunEverywhere(given, [&](const auto& c) {
        for (const float y : c.output) TFA_EXPECT(std::abs(y) < 1.001 || (keeps_nan && y != y), y);
      });
    }
  }
}

TFA_TEST(BadShapesAreNamed) {
  const auto points = [](Shape images, Shape at, Layout layout) {
    return [=] { SamplingAtPoints(images, at, layout, Border::kEdge, {"data", "warp"}); };
  };
  const auto transform = [](Shape images, int64_t transforms, Shape size) {
    return [=] { SamplingByTransform(images, transforms, size, Border::kWrap, 2); };
  };
  TFA_EXPECT(Rejects(points({1, 2, 2}, {1, 2}, Layout::kXy), "`data`"));
  TFA_EXPECT(Rejects(points({1, 0, 2, 1}, {1, 2}, Layout::kXy), "`data`"));
  TFA_EXPECT(Rejects(points({1, 1, kLongestSide + 1, 1}, {1, 2}, Layout::kXy), "`data`"));
  TFA_EXPECT(Rejects(points({2, 2, 2, 1}, {1, 2}, Layout::kXy), "`warp`"));
  TFA_EXPECT(Rejects(points({2, 2, 2, 1}, {2}, Layout::kXy), "`warp`"));
  TFA_EXPECT(Rejects(points({1, 2, 2, 1}, {1, 4, 2}, Layout::kFlow), "`warp`"));
  TFA_EXPECT(Rejects(transform({3, 2, 2, 1}, 2, {2, 2}), "`transforms`"));
  TFA_EXPECT(Rejects(transform({1, 2, 2, 1}, 1, {-1, 2}), "`output_shape`"));
  TFA_EXPECT(Rejects(transform({1 << 20, 2, 2, 1}, 1, {1 << 24, 1 << 24}), "too many"));
}

}  // namespace
}  // namespace tfa::testing
