// The kernels of either device. Every op starts with the same three inputs.
#pragma once

#include "custom_ops/runtime/core/library.h"
#include "custom_ops/text/crf/crf_geometry.h"

namespace tfa {

template <typename T, typename Backend>
CrfBatch<T> ReadBatch(const Backend& backend, const char* scores_name, const char* lengths_name,
                      const Tensor<const int64_t>* paths = nullptr) {
  Context& context = backend.context;
  return CheckCrfBatch(backend, context.Input<T>(0), scores_name, context.Input<int64_t>(1),
                       lengths_name, context.Input<T>(2), paths);
}

template <typename Backend, typename T, bool kHasPaths, bool kGradient>
struct SumsKernel : Kernel {
  void Compute(Context& context) const override {
    const std::conditional_t<kGradient, typename Backend::ForGradient, Backend> backend{context};
    const auto tags = kHasPaths ? context.Input<int64_t>(3) : Tensor<const int64_t>{};
    const auto batch =
        ReadBatch<T>(backend, "inputs", "sequence_lengths", kHasPaths ? &tags : nullptr);
    const int64_t* paths = tags.data;
    if constexpr (kGradient) {
      const auto d_values = context.Input<T>(kHasPaths ? 4 : 3);
      RequireShape(d_values.shape, {batch.size}, "gradients");
      T* d_scores = context.Output<T>(0, {batch.size, batch.steps, batch.tags});
      T* d_transitions = context.Output<T>(1, {batch.tags, batch.tags});
      backend.template Run<T>([&](const auto& crf) {
        crf.Gradients(batch, paths, d_values.data, d_scores, d_transitions);
      });
      backend.SpoilIfBad(d_scores, batch.size * batch.steps * batch.tags);
      backend.SpoilIfBad(d_transitions, batch.tags * batch.tags);
    } else {
      T* values = context.Output<T>(0, {batch.size});
      backend.template Run<T>([&](const auto& crf) { crf.Values(batch, paths, values); });
    }
  }
};

template <typename Backend, typename T>
struct MarginalsKernel : Kernel {
  void Compute(Context& context) const override {
    const Backend backend{context};
    const auto batch = ReadBatch<T>(backend, "potentials", "sequence_length");
    T* marginals = context.Output<T>(0, {batch.size, batch.steps, batch.tags});
    backend.template Run<T>([&](const auto& crf) { crf.Marginals(batch, marginals); });
  }
};

template <typename Backend, typename T>
struct DecodeKernel : Kernel {
  void Compute(Context& context) const override {
    const Backend backend{context};
    const auto batch = ReadBatch<T>(backend, "potentials", "sequence_length");
    int32_t* paths = context.Output<int32_t>(0, {batch.size, batch.steps});
    T* best_scores = context.Output<T>(1, {batch.size});
    backend.template Run<T>([&](const auto& crf) { crf.Decode(batch, paths, best_scores); });
  }
};

template <typename Backend, typename T>
struct DecodeTopKKernel : Kernel {
  int64_t k;

  explicit DecodeTopKKernel(const Attributes& attributes) : k(attributes.Int("k")) {}

  void Compute(Context& context) const override {
    const Backend backend{context};
    Require(k > 0, "`k` must be at least 1, got ", k, ".");
    const auto batch = ReadBatch<T>(backend, "potentials", "sequence_length");
    int32_t* paths = context.Output<int32_t>(0, {batch.size, k, batch.steps});
    T* scores = context.Output<T>(1, {batch.size, k});
    backend.template Run<T>([&](const auto& crf) { crf.DecodeTopK(batch, k, paths, scores); });
  }
};

template <typename Backend>
void AddCrfKernels(Library& library) {
  Types<float, double>::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    constexpr Device kDevice = Backend::kDevice;
    const TypeConstraint t{"T", kDataType<T>};
    library.AddKernel<SumsKernel<Backend, T, false, false>>("Addons>CrfLogNorm", kDevice, {t});
    library.AddKernel<SumsKernel<Backend, T, false, true>>("Addons>CrfLogNormGrad", kDevice, {t});
    library.AddKernel<SumsKernel<Backend, T, true, false>>("Addons>CrfLogLikelihood", kDevice, {t});
    library.AddKernel<SumsKernel<Backend, T, true, true>>("Addons>CrfLogLikelihoodGrad", kDevice,
                                                          {t});
    library.AddKernel<MarginalsKernel<Backend, T>>("Addons>CrfMarginals", kDevice, {t});
    library.AddKernel<DecodeKernel<Backend, T>>("Addons>CrfDecode", kDevice, {t});
    if constexpr (kDevice == Device::kCpu)
      library.AddKernel<DecodeTopKKernel<Backend, T>>("Addons>CrfDecodeTopK", kDevice, {t});
  });
}

}  // namespace tfa
