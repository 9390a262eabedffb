#include "custom_ops/image/hsv_in_yiq/hsv_in_yiq_cpu.h"
#include "custom_ops/image/hsv_in_yiq/hsv_in_yiq_gpu.h"
#include "custom_ops/image/hsv_in_yiq/hsv_in_yiq_reference.h"

namespace tfa::testing {
namespace {

// In place, which is how TensorFlow runs the kernel when it can.
template <typename T>
void CheckOnEveryIsa(int64_t count) {
  const HsvCase<T> c(count);
  ForEachIsa([&](auto isa) {
    auto result = c.pixels;
    HsvInYiqCpu<isa, T>{NewThreads(2)}.Transform(count, {c.matrix, result.data(), result.data()});
    c.Check(result);
  });
}

TFA_TEST(EveryTypeAndRemainderLength) {
  HsvTypes::ForEach([](auto tag) {
    for (int count = 0; count <= 33; ++count) CheckOnEveryIsa<typename decltype(tag)::type>(count);
  });
  CheckOnEveryIsa<float>(40001);
}

TFA_TEST(NanStaysInItsPixel) {
  ForEachIsa([](auto isa) {
    for (int bad = 0; bad < 3 * 20; ++bad) {
      HsvCase<float> c(20);
      float* pixels = c.pixels.data();
      pixels[bad] = NAN;
      HsvInYiqCpu<isa, float>{Threads()}.Transform(20, {c.matrix, pixels, pixels});
      for (int i = 0; i < 3 * 20; ++i) TFA_EXPECT(std::isnan(pixels[i]) == (i / 3 == bad / 3), i);
    }
  });
}

TFA_TEST(BytesRoundAndSaturate) {
  const std::pair<float, int> cases[] = {{-1e30, 0},   {-3, 0},    {0.5, 0},    {1.5, 2},
                                         {254.6, 255}, {300, 255}, {1e30, 255}, {NAN, 0}};
  for (const auto& pair : cases) {
    ForEachIsa([&](auto isa) {
      std::vector<uint8_t> pixels(3 * 20, 1);
      const ColourMatrix<float> first_red = {{{pair.first}}};
      HsvInYiqCpu<isa, uint8_t>{Threads()}.Transform(20, {first_red, pixels.data(), pixels.data()});
      for (int i = 0; i < 20; ++i) TFA_EXPECT(pixels[3 * i] == pair.second, pair.first);
    });
  }
}

TFA_TEST(GpuStepOnTheHostMatchesYiq) {
  HsvTypes::ForEach([](auto tag) {
    using T = typename decltype(tag)::type;
    const HsvCase<T> c(300);
    auto result = c.pixels;
    HsvInYiqGpu<HostLauncher, T>{}.Transform(300, {c.matrix, result.data(), result.data()});
    c.Check(result);
  });
}

TFA_TEST(AStreamedOutputHasTheBitsOfOneMadeInPlace) {
  Types<uint8_t, float>::ForEach([](auto tag) {
    using T = typename decltype(tag)::type;
    const int64_t count = (16 << 20) / 3 / sizeof(T) + 77;
    const auto matrix = HsvMatrix<float>(0.3, 1.2, 0.9);
    const auto pixels = Random<T>(3 * count + 2, 0, 255);
    ForEachIsa([&](auto isa) {
      const HsvInYiqCpu<isa, T> hsv{NewThreads(2)};
      std::vector<T> in_place = pixels, streamed = pixels;
      hsv.Transform(count, {matrix, &in_place[1], &in_place[1]});
      hsv.Transform(count, {matrix, &pixels[1], &streamed[1]});
      TFA_EXPECT(streamed == in_place && streamed != pixels, Name(isa));
    });
  });
}

}  // namespace
}  // namespace tfa::testing
