#include <atomic>
#include <random>

#include "custom_ops/runtime/kernel.h"
#include "custom_ops/runtime/schema.h"
#include "custom_ops/runtime/tf_internals.h"
#include "custom_ops/text/skip_gram/skip_gram.h"

namespace tfa {
namespace {

template <typename T>
void Copy(const T& from, T& to) {
  if constexpr (std::is_same_v<T, String>) {
    Assign(to, View(from));
  } else {
    to = from;
  }
}

template <typename T>
class SkipGramKernel {
 public:
  explicit SkipGramKernel(const Attributes& attributes)
      : seed_(attributes.Int("seed")), seed2_(attributes.Int("seed2")) {
    if (seed_ != 0 || seed2_ != 0) return;
    std::random_device entropy;
    seed_ = entropy();
    seed2_ = entropy();
  }

  void Compute(Context& context) const {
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
      Copy(input.data[token], tokens[pair]);
      Copy(input.data[label], labels[pair]);
    });
  }

 private:
  uint64_t seed_, seed2_;
  mutable std::atomic<uint64_t> position_{0};
};

StaticShapes TwoVectors(const StaticShapes&) { return {Shape{kUnknown}, Shape{kUnknown}}; }

const OnLoad registration([] {
  const char* op = "Addons>SkipGramGenerateCandidates";
  RegisterOp<TwoVectors>({op,
                          {"input_tensor: T", "min_skips: int32", "max_skips: int32",
                           "start: int32", "limit: int32", "emit_self_as_target: bool"},
                          {"tokens: T", "labels: T"},
                          {"T: type", "seed: int = 0", "seed2: int = 0"},
                          /*stateful=*/true});
  RegisterKernels<SkipGramKernel>(op, Types<String, int16_t, int32_t, int64_t>{});
});

}  // namespace
}  // namespace tfa
