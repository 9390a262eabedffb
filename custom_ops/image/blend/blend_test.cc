#include "custom_ops/image/blend/blend_cpu.h"
#include "custom_ops/image/blend/blend_geometry.h"
#include "custom_ops/image/blend/blend_gpu.h"
#include "custom_ops/runtime/testing/testing.h"

namespace tfa::testing {
namespace {

// Axis by axis.
int64_t SourceOf(int64_t i, const Shape& operand, const Shape& result) {
  int64_t source = 0, stride = 1;
  for (size_t back = 1; back <= operand.size(); ++back) {
    const int64_t size = result[result.size() - back], own = operand[operand.size() - back];
    source += i % size % own * stride;
    stride *= own;
    i /= size;
  }
  return source;
}

template <typename T>
void Check(const Shape& one, const Shape& two, const Shape& three) {
  constexpr bool kWhole = std::is_integral_v<T>;
  const double white = Widen(Narrow<T>(kWhole ? 1e9 : 1));
  const auto first = Random<T>(ElementCount(one), kWhole ? 0 : -1, white);
  const auto second = Random<T>(ElementCount(two), 0, white);
  const auto factors = Random<float>(ElementCount(three), -1, 2);
  const Shape shape = BlendedShape(one, two, three);
  const auto check = [&](const auto& device) {
    std::vector<float> output(ElementCount(shape), NAN);
    device.Blend(output.size(), {{first.data(), Broadcast(one, shape, "")},
                                 {second.data(), Broadcast(two, shape, "")},
                                 {factors.data(), Broadcast(three, shape, "")},
                                 output.data()});
    for (size_t i = 0; i < output.size(); ++i) {
      const double f = factors[SourceOf(i, three, shape)];
      const double exact = (1 - f) * Widen(first[SourceOf(i, one, shape)]) +
                           f * Widen(second[SourceOf(i, two, shape)]);
      const double error = output[i] - (kWhole ? std::clamp(exact, 0.0, white) : exact);
      TFA_EXPECT(std::abs(error) <= (kWhole ? 0.51 : 1e-6), i);
      TFA_EXPECT(!kWhole || output[i] == std::rint(output[i]), i);
    }
  };
  ForEachIsa([&](auto isa) { check(BlendCpu<isa, T>{NewThreads(2)}); });
  check(BlendGpu<HostLauncher, T>{});
}

TFA_TEST(EveryTypeAndBroadcastOnBothDevices) {
  const Shape shapes[] = {{}, {3}, {25, 1}, {2, 1, 1, 1}, {2, 1, 25, 1}, {2, 4, 25, 3}};
  BlendTypes::ForEach([&](auto tag) {
    for (int i = 0; i < 6 * 6 * 6; ++i)
      Check<typename decltype(tag)::type>(shapes[i % 6], shapes[i / 6 % 6], shapes[i / 36]);
  });
  Check<uint8_t>({0, 3}, {1, 3}, {});
  Check<uint8_t>({3, 100'003}, {3, 100'003}, {3, 1});
}

TFA_TEST(Shapes) {
  TFA_EXPECT(BlendedShape({kUnknown, kUnknown, 1}, {1, 4, kUnknown}, {}) ==
             Shape({kUnknown, 4, kUnknown}));
  TFA_EXPECT(Rejects([] { BlendedShape({2, 3}, {3}, {3, 1}); }, "`factor`"));
  TFA_EXPECT(Rejects([] { Broadcast({2, 1, 2, 1, 2, 1, 2}, Shape(7, 2), "x"); }, "`x`"));
}

}  // namespace
}  // namespace tfa::testing
