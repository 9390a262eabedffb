#include "custom_ops/image/deform_conv/deform_conv_cpu.h"
#include "custom_ops/image/deform_conv/deform_conv_gpu.h"
#include "custom_ops/image/deform_conv/deform_conv_reference.h"

namespace tfa::testing {
namespace {

TFA_TEST(EveryIsaAndTheGpuStepsMatchTheReference) {
  ForEachDeformCase([](auto tag, const auto& c) {
    using T = typename decltype(tag)::type;
    HostMemory memory;
    ForEachIsa([&](auto isa) { c.Check(memory, DeformConvCpu<isa, T>{}); });
    c.Check(memory, DeformConvGpu<HostLauncher, T>{});
  });
}

TFA_TEST(TheBandsOfTheImagesGradientChangeNoBit) {
  for (const int batch : {1, 3}) {
    const DeformCase<float> c(GeometryOf({batch, 37, 29, 42}, 2, {3, 3}, {{1, 1}, {1, 1}, {1, 1}}));
    ForEachIsa([&](auto isa) {
      const auto run = [&](const Threads& threads) {
        std::vector<float> gradient(c.images.size(), NAN);
        DeformConvCpu<isa, float>{threads}.ImagesGradient(c.g, {c.offsets.data(), c.mask.data()},
                                                          c.upstream.data(), gradient.data());
        return gradient;
      };
      const auto alone = run(Threads());
      for (const int threads : {2, 3, 16}) TFA_EXPECT(run(NewThreads(threads)) == alone, threads);
    });
  }
}

template <typename T>
void CheckProduct(const DeformGeometry& g, int64_t filters) {
  DeformCase<T> c(g);
  const int64_t length = g.taps() * g.channels;
  const auto kernel = Random<T>(length * filters, -0.1, 0.1);
  const auto upstream = Random<T>(g.positions() * filters, -1, 1);
  const auto for_each_term = [&](const auto& visit) {
    for (int64_t i = 0; i < g.positions() * length; ++i) {
      for (int64_t f = 0; f < filters; ++f)
        visit(i, i % length * filters + f, i / length * filters + f);
    }
  };
  std::vector<double> of_columns(c.upstream.size()), product(upstream.size()),
      of_kernel(kernel.size());
  for_each_term(
      [&](int64_t i, int64_t k, int64_t p) { of_columns[i] += double{kernel[k]} * upstream[p]; });
  c.upstream.assign(of_columns.begin(), of_columns.end());
  const auto expected = c.Expected();
  for_each_term([&](int64_t i, int64_t k, int64_t p) {
    product[p] += expected.columns[i] * kernel[k];
    of_kernel[k] += expected.columns[i] * upstream[p];
  });

  const ProductInputs<T> in{
      c.images.data(), {c.offsets.data(), c.mask.data()}, kernel.data(), filters};
  const std::vector<double> all[] = {product, of_columns, expected.of_offsets, expected.of_mask,
                                     of_kernel};
  ForEachIsa([&](auto isa) {
    const auto run = [&](const Threads& threads) {
      std::vector<std::vector<T>> out;
      for (const auto& values : all) out.emplace_back(values.size(), NAN);
      const DeformProductCpu<isa, T> on{threads};
      on.Forward(g, in, out[0].data());
      on.Backward(g, in, upstream.data(),
                  {out[1].data(), {out[2].data(), out[3].data()}, out[4].data()});
      return out;
    };
    const auto alone = run(Threads());
    // Each is a sum of about that many rounded terms, of either sign.
    const int64_t terms[] = {length, filters, 4 * g.depth, 4 * g.depth, g.positions()};
    for (int i = 0; i < 5; ++i) ExpectNear(alone[i], all[i], 32 + terms[i], "product");
    TFA_EXPECT(run(NewThreads(3)) == alone, Name(isa));
  });
}

TFA_TEST(TheProductMatchesTheReferenceWithTheSameBitsOnAnyThreads) {
  const WindowSettings same{{1, 1}, {1, 1}, {0, 0}, true}, uneven{{2, 1}, {1, 2}, {1, 2}, false};
  Types<float, double>::ForEach([&](auto tag) {
    const auto check = CheckProduct<typename decltype(tag)::type>;
    for (const int size : {1, 3, 5, 16, 23, 40, 70}) {
      check(GeometryOf({2, 4, 3, 2 * size}, 2, {2, 3}, uneven), 71 - size);
      check(GeometryOf({1, 2, 3, size}, 1, {1, 1}, same), size);
    }
    check(GeometryOf({11, 7, 9, 20}, 1, {3, 3}, same), 18);
    check(GeometryOf({0, 2, 2, 3}, 1, {3, 3}, same), 2);
    check(GeometryOf({2, 0, 3, 4}, 1, {1, 2}, uneven), 2);
  });
}

TFA_TEST(AFractionKeepsItsDigitsFarFromTheOrigin) {
  const Between<float> at = Displace(1 << 30, -0.25f);
  TFA_EXPECT(at.first == (1 << 30) - 1 && at.fraction == 0.75f);
}

TFA_TEST(NanTouchesNoPixel) {
  const Between<float> at = Displace(3, NAN);
  TFA_EXPECT(at.first < -1 && std::isnan(at.fraction));
}

TFA_TEST(SizesThatOverflowAreRejected) {
  const auto rejects = [](Shape images, Shape mask, const char* text) {
    Shape offsets = mask;
    offsets.push_back(2);
    return Rejects([&] { CheckDeform(images, offsets, mask, {{1, 1}, {1, 1}, {0, 0}, true}); },
                   text);
  };
  const int64_t huge = int64_t{1} << 30;
  TFA_EXPECT(rejects({0, INT64_MAX, 1, 1}, {0, 1, 1, 1, 1, 1}, "`images`"));
  TFA_EXPECT(rejects({0, 1, 1, 1}, {0, 1, 1, 1, INT64_MAX, 1}, "`offsets`"));
  TFA_EXPECT(rejects({1, 1, 1, huge}, {1, 1, 1, 1, huge, huge}, "too many"));
}

}  // namespace
}  // namespace tfa::testing
