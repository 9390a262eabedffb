#include "custom_ops/image/morphology/morphology_cpu.h"
#include "custom_ops/image/morphology/morphology_gpu.h"
#include "custom_ops/runtime/testing/either_device.h"

namespace tfa::testing {
namespace {

const char* const kOperations[] = {"dilation", "erosion", "opening", "closing"};

// A batch of volumes, and a footprint of three sides.
struct Case {
  Shape shape, sides;
  std::string mask;

  // The place of each window's first extreme, or -1, from the definition.
  std::vector<int64_t> Sources(const std::vector<double>& pixels, bool erodes) const {
    std::vector<int64_t> sources(pixels.size(), -1);
    const int64_t cells = ElementCount(sides), sign = erodes ? 1 : -1;
    for (size_t i = 0; i < pixels.size(); ++i) {
      for (int64_t k = 0; k < cells; ++k) {
        int64_t cell = erodes ? k : cells - 1 - k, place = i, stride = shape[4];
        bool counts = mask.empty() || mask[cell] == '1';
        for (int axis = 2; axis >= 0; cell /= sides[axis], stride *= shape[axis + 1], --axis) {
          const int64_t shift = sign * (cell % sides[axis] - sides[axis] / 2);
          const int64_t at = int64_t(i) / stride % shape[axis + 1] + shift;
          counts &= 0 <= at && at < shape[axis + 1];
          place += shift * stride;
        }
        if (!counts) continue;
        const double value = pixels[place], best = pixels[sources[i] < 0 ? place : sources[i]];
        const bool wins = std::isnan(value) ? !std::isnan(best) : sign * value < sign * best;
        if (sources[i] < 0 || wins) sources[i] = place;
      }
    }
    return sources;
  }

  // Few values, so that there are ties, and gradients whose sums are exact.
  template <typename T>
  void Check(const std::string& operation) const {
    using K = BitsOf<T>;
    constexpr bool kIsFloat = !std::is_integral_v<T>;
    double low = -INFINITY, high = INFINITY;
    if constexpr (!kIsFloat)
      low = std::numeric_limits<T>::min(), high = std::numeric_limits<T>::max();
    const int64_t size = ElementCount(shape);
    std::vector<T> images(size), upstream(size);
    std::vector<double> values(size), gradient(size);
    for (int64_t i = 0; i < size; ++i) {
      const double rare[] = {low, high, NAN, -0.0}, draw = Uniform(0, 400);
      images[i] = Narrow<T>(draw < 4 ? rare[int(draw)] : i < 9 ? low : std::rint(Uniform(-99, 99)));
      upstream[i] = Narrow<T>(std::rint(Uniform(-1, 1)));
      values[i] = Widen(images[i]), gradient[i] = Widen(upstream[i]);
    }
    const MorphologyStages stages = Footprint(sides, mask).Stages(shape, operation);
    std::vector<std::vector<int64_t>> chosen;
    for (const MorphologyStage& stage : stages) {
      const std::vector<double> before = values;
      chosen.insert(chosen.begin(), Sources(before, stage.erodes));
      for (int64_t i = 0; i < size; ++i)
        values[i] = chosen[0][i] >= 0 ? before[chosen[0][i]] : stage.erodes ? high : low;
    }
    for (const auto& sources : chosen) {
      std::vector<double> sums(size);
      for (int64_t i = 0; i < size; ++i) {
        if (sources[i] >= 0) sums[sources[i]] += gradient[i];
      }
      gradient = sums;
    }

    const auto expect = [&](const std::vector<T>& found, const std::vector<double>& expected) {
      for (int64_t i = 0; i < size; ++i) {
        TFA_EXPECT(Near(Widen(found[i]), expected[i], 0), operation, " of ", shape, " by ", sides,
                   " ", mask, " at ", i, " is ", Widen(found[i]), ", not ", expected[i]);
      }
    };
    const auto run = [&](const auto& morphology) {
      std::vector<T> results(size, Narrow<T>(111)), d_images = results;
      morphology.Forward(stages, OrdersOf<T>(), reinterpret_cast<const K*>(images.data()),
                         reinterpret_cast<K*>(results.data()));
      expect(results, values);
      if constexpr (kIsFloat) {
        morphology.Backward(stages, images.data(), upstream.data(), d_images.data());
        expect(d_images, gradient);
      }
    };
    ForEachIsa([&](auto isa) { run(MorphologyCpu<isa, K>{NewThreads(3)}); });
    run(MorphologyGpu<HostLauncher, K>{});
  }
};

Case RandomCase(bool is_box) {
  const auto draw = [](int64_t most) { return static_cast<int64_t>(Uniform(1, most + 1)); };
  Case c{{draw(2), draw(3), draw(6), draw(30), draw(3)}, {draw(4), draw(7), draw(9)}, ""};
  const double density = Uniform(0, 1);
  for (int64_t i = 0; !is_box && i < ElementCount(c.sides); ++i)
    c.mask += i == 0 || Uniform(0, 1) < density * density ? '1' : '0';
  return c;
}

TFA_TEST(SmallShapesInEveryType) {
  Types<uint8_t, int8_t, uint16_t, int32_t, int64_t, Half, float, double>::ForEach([](auto tag) {
    for (int i = 0; i < 24; ++i)
      RandomCase(i / 4 % 2).Check<typename decltype(tag)::type>(kOperations[i % 4]);
  });
}

TFA_TEST(EverySideAlongEachAxis) {
  for (int64_t side = 1; side < 80; side += 1 + side / 20) {
    Case{{1, 1, 2, 37, 2}, {1, 1, side}, ""}.Check<float>(kOperations[side % 4]);
    Case{{1, 1, 70, 3, 1}, {1, side, 2}, ""}.Check<float>(kOperations[side % 4]);
    Case{{2, 33, 1, 2, 1}, {side, 1, 1}, ""}.Check<uint8_t>(kOperations[side % 4]);
  }
}

TFA_TEST(SeveralTilesAlongEachAxis) {
  Case{{1, 2, 40, 700, 3}, {2, 2, 2}, ""}.Check<float>("dilation");
  Case{{1, 11, 35, 150, 2}, {2, 2, 3}, "101001110100"}.Check<float>("erosion");
}

TFA_TEST(RejectsBadFootprints) {
  const auto rejects = [](Shape images, Shape sides, const char* mask, const char* name) {
    TFA_EXPECT(Rejects([&] { Footprint(sides, mask).Stages(images, "opening"); }, name), sides);
  };
  for (const char* mask : {"111", "0000", "1x11"}) rejects({4, 4}, {2, 2}, mask, "`footprint`");
  for (const Shape& sides : {Shape{}, Shape{0}, Shape{3, kLongestSide + 1}, Shape{3, 3, 3}})
    rejects({1, 4, 4, 1}, sides, "", "`footprint`");
  rejects({4}, {3}, "", "`images`");
}

}  // namespace
}  // namespace tfa::testing
