#include "custom_ops/activations/activation/activation_cpu.h"
#include "custom_ops/activations/activation/activation_gpu.h"
#include "custom_ops/activations/activation/activation_reference.h"

namespace tfa::testing {
namespace {

template <typename Formula, typename T>
void Run(Isa isa, const Threads& threads, Formula f, int64_t count, const T* dy, const T* x, T* y,
         T* dx) {
  WithIsa(isa, [&](auto constant) {
    const ActivationCpu<constant, T> cpu{threads};
    cpu.Backward(f, count, dy, x, dx);
    cpu.Forward(f, count, x, y);
  });
}

template <typename Formula, typename T>
void CheckOnEveryIsa(Formula f, Case<T> c) {
  ForEachIsa([&](Isa isa) {
    Run(isa, Threads(), f, c.x.size(), c.dy.data(), c.x.data(), c.y.data(), c.dx.data());
    c.Check(f);
  });
}

TFA_TEST(EveryIsaMatchesTheFormulas) {
  ForEachKernel([](auto f, auto tag) {
    CheckOnEveryIsa(f, Case<typename decltype(tag)::type>::WithEdges());
  });
}

TFA_TEST(EveryRemainderLength) {
  ForEachKernel([](auto f, auto tag) {
    for (int count = 0; count <= 33; ++count)
      CheckOnEveryIsa(f, Case<typename decltype(tag)::type>(count));
  });
}

TFA_TEST(InPlaceMisalignedAndThreadedGiveTheSameBits) {
  ForEachIsa([](Isa isa) {
    Case<float> c(100001);
    Run(isa, Threads(), Mish{}, c.x.size() - 2, &c.dy[1], &c.x[1], &c.y[1], &c.dx[1]);
    c.y.front() = c.x.front(), c.y.back() = c.x.back();
    c.dx.front() = c.dy.front(), c.dx.back() = c.dy.back();
    Run(isa, NewThreads(3), Mish{}, c.x.size() - 2, &c.dy[1], &c.x[1], &c.x[1], &c.dy[1]);
    TFA_EXPECT(c.x == c.y && c.dy == c.dx);
  });
}

TFA_TEST(StreamedOutputsAreRightAtAnyAlignment) {
  const int64_t count = (4 << 20) + 5;
  const Softshrink f{{-0.75, 0.5}};
  const auto x = Random<float>(count, -2, 2);
  ForEachIsa([&](auto isa) {
    for (const int offset : {0, 1}) {
      std::vector<float> room(count + 16);
      float* y = room.data() + -reinterpret_cast<uintptr_t>(room.data()) % 32 / 4 + offset;
      ActivationCpu<isa, float>{NewThreads(2)}.Forward(f, count, x.data(), y);
      for (int64_t i = 0; i < count; ++i)
        TFA_EXPECT(y[i] == x[i] - std::clamp(x[i], -0.75f, 0.5f), i);
      TFA_EXPECT(y[count] == 0);
    }
  });
}

TFA_TEST(GpuStepsOnTheHostMatchTheFormulas) {
  ForEachKernel([](auto f, auto tag) {
    using T = typename decltype(tag)::type;
    auto c = Case<T>::WithEdges();
    // The first call takes whole packs, and the second is misaligned.
    const size_t split = c.x.size() / 16 * 8 + 1;
    for (const auto& [at, count] :
         {std::pair<size_t, size_t>{0, split}, {split, c.x.size() - split}}) {
      const ActivationGpu<HostLauncher, T> gpu{};
      gpu.Forward(f, count, &c.x[at], &c.y[at]);
      gpu.Backward(f, count, &c.dy[at], &c.x[at], &c.dx[at]);
    }
    c.Check(f);
  });
}

}  // namespace
}  // namespace tfa::testing
