#include "custom_ops/image/distance_transform/distance_cpu.h"
#include "custom_ops/runtime/kernel.h"
#include "custom_ops/runtime/schema.h"

namespace tfa {
namespace {

template <typename T>
struct DistanceKernel {
  explicit DistanceKernel(const Attributes&) {}

  void Compute(Context& context) const {
    const auto images = context.Input<uint8_t>(0);
    const Planes planes = CheckPlanes(images.shape);
    const Threads threads = context.threads();
    const auto transform = [&](Wide<T>* to) {
      WithIsa(ActiveIsa(), [&](auto isa) { DistanceOnCpu<isa>(threads, planes, images.data, to); });
    };
    T* distances = context.Output<T>(0, images.shape);
    if constexpr (std::is_same_v<T, Wide<T>>) {
      transform(distances);
    } else {
      float* wide = context.Scratch<float>(planes.size());
      transform(wide);
      threads.For(planes.size(), BlockFor(2), [&](int64_t begin, int64_t end) {
        const NarrowStep<T> narrow{wide, distances};
        for (int64_t i = begin; i < end; ++i) narrow(i);
      });
    }
  }
};

const OnLoad registration([] {
  RegisterOp<LikeInputs<0>>({"Addons>EuclideanDistanceTransform",
                             {"images: uint8"},
                             {"transformed_images: dtype"},
                             {"dtype: {bfloat16, half, float, double}"}});
  RegisterKernels<DistanceKernel>("Addons>EuclideanDistanceTransform", FloatTypes{}, "dtype");
});

}  // namespace
}  // namespace tfa
