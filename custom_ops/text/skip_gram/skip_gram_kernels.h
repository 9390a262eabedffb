// The kernel, which is for the CPU alone.
#pragma once

#include <atomic>
#include <random>

#include "custom_ops/runtime/core/library.h"
#include "custom_ops/text/skip_gram/skip_gram_cpu.h"

namespace tfa {

template <typename T>
void Copy(const Context& context, const T& from, T& to) {
  if constexpr (std::is_same_v<T, String>) {
    context.Assign(to, context.View(from));
  } else {
    to = from;
  }
}

template <typename T>
class SkipGramKernel : public Kernel {
 public:
  explicit SkipGramKernel(const Attributes& attributes)
      : seed_(attributes.Int("seed")), seed2_(attributes.Int("seed2")) {
    if (seed_ != 0 || seed2_ != 0) return;
    std::random_device entropy;
    seed_ = entropy();
    seed2_ = entropy();
  }

  void Compute(Context& context) const override {
    const auto input = context.Input<T>(0);
    const SkipGramSpan span = CheckSkipGramSpan(
        input.shape, context.Scalar<int32_t>(1, "min_skips"),
        context.Scalar<int32_t>(2, "max_skips"), context.Scalar<int32_t>(3, "start"),
        context.Scalar<int32_t>(4, "limit"), context.Scalar<bool>(5, "emit_self_as_target"));
    // tf.random.uniform moves on as far, so the Python implementation keeps in step.
    const uint64_t position = position_.fetch_add(256 * static_cast<uint64_t>(span.count));
    const SkipGramPairs pairs(context.threads(), span, {seed_, seed2_, position});
    RequireFitsInMemory({2, pairs.size()}, sizeof(T));
    T* tokens = context.Output<T>(0, {pairs.size()});
    T* labels = context.Output<T>(1, {pairs.size()});
    pairs.ForEach([&](int64_t pair, int64_t token, int64_t label) {
      Copy(context, input.data[token], tokens[pair]);
      Copy(context, input.data[label], labels[pair]);
    });
  }

 private:
  uint64_t seed_, seed2_;
  mutable std::atomic<uint64_t> position_{0};
};

inline void AddSkipGramKernels(Library& library) {
  Types<String, int16_t, int32_t, int64_t>::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    library.AddKernel<SkipGramKernel<T>>("Addons>SkipGramGenerateCandidates", Device::kCpu,
                                         {{"T", kDataType<T>}});
  });
}

}  // namespace tfa
