// The kernels of either device.
#pragma once

#include "custom_ops/image/morphology/morphology_geometry.h"
#include "custom_ops/image/morphology/morphology_math.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

using MorphologyTypes = Types<bool, uint8_t, int8_t, uint16_t, int16_t, uint32_t, int32_t, uint64_t,
                              int64_t, Half, BFloat16, float, double>;

template <typename Backend, typename T, bool kGradient>
class MorphologyKernel : public Kernel {
 public:
  explicit MorphologyKernel(const Attributes& attributes)
      : footprint_(attributes.Ints("sides"), attributes.Text("mask")),
        operation_(attributes.Text("operation")) {}

  void Compute(Context& context) const override {
    using K = BitsOf<T>;
    const auto images = context.Input<T>(0);
    const MorphologyStages stages = footprint_.Stages(images.shape, operation_);
    if (kGradient) RequireShape(context.Input<T>(1).shape, images.shape, "gradients");
    T* results = context.Output<T>(0, images.shape);
    if (stages.empty()) return;
    Backend{context}.template Run<K>([&](const auto& morphology) {
      if constexpr (kGradient) {
        morphology.Backward(stages, images.data, context.Input<T>(1).data, results);
      } else {
        morphology.Forward(stages, OrdersOf<T>(), reinterpret_cast<const K*>(images.data),
                           reinterpret_cast<K*>(results));
      }
    });
  }

 private:
  Footprint footprint_;
  std::string operation_;
};

template <typename Backend>
void AddMorphologyKernels(Library& library) {
  MorphologyTypes::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    const TypeConstraint t{"T", kDataType<T>};
    library.AddKernel<MorphologyKernel<Backend, T, false>>("Addons>Morphology", Backend::kDevice,
                                                           {t});
    if constexpr (!std::is_integral_v<T>) {
      library.AddKernel<MorphologyKernel<Backend, T, true>>("Addons>MorphologyGrad",
                                                            Backend::kDevice, {t});
    }
  });
}

}  // namespace tfa
