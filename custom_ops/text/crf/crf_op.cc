#include "custom_ops/runtime/kernel.h"
#include "custom_ops/runtime/schema.h"
#include "custom_ops/text/crf/crf_cpu.h"

namespace tfa {
namespace {

// Every op starts with the same three inputs.
template <typename T>
CrfBatch<T> ReadBatch(Context& context, const char* scores_name, const char* lengths_name) {
  return CheckCrfBatch(context.Input<T>(0), scores_name, context.Input<int64_t>(1), lengths_name,
                       context.Input<T>(2));
}

template <typename T, bool kHasPaths, bool kGradient>
struct ForwardBackwardKernel {
  explicit ForwardBackwardKernel(const Attributes&) {}

  void Compute(Context& context) const {
    const auto batch = ReadBatch<T>(context, "inputs", "sequence_lengths");
    const int64_t* paths = kHasPaths ? CheckCrfPaths(batch, context.Input<int64_t>(3)) : nullptr;
    if constexpr (kGradient) {
      const auto d_values = context.Input<T>(kHasPaths ? 4 : 3);
      RequireShape(d_values.shape, {batch.size}, "gradients");
      T* d_scores = context.Output<T>(0, {batch.size, batch.steps, batch.tags});
      T* d_transitions = context.Output<T>(1, {batch.tags, batch.tags});
      WithIsa(ActiveIsa(), [&](auto isa) {
        ForwardBackward<isa, T>::Gradients(context.threads(), batch, paths, d_values.data, d_scores,
                                           d_transitions);
      });
    } else {
      T* values = context.Output<T>(0, {batch.size});
      WithIsa(ActiveIsa(), [&](auto isa) {
        ForwardBackward<isa, T>::Values(context.threads(), batch, paths, values);
      });
    }
  }
};

template <typename T>
struct DecodeKernel {
  explicit DecodeKernel(const Attributes&) {}

  void Compute(Context& context) const {
    const auto batch = ReadBatch<T>(context, "potentials", "sequence_length");
    int32_t* paths = context.Output<int32_t>(0, {batch.size, batch.steps});
    T* best_scores = context.Output<T>(1, {batch.size});
    WithIsa(ActiveIsa(), [&](auto isa) {
      Viterbi<isa, T>::Decode(context.threads(), batch, paths, best_scores);
    });
  }
};

StaticShapes ValueShapes(const StaticShapes& inputs) { return {Shape{StaticSize(inputs[0], 0)}}; }

StaticShapes GradientShapes(const StaticShapes& inputs) { return {inputs[0], inputs[2]}; }

StaticShapes DecodeShapes(const StaticShapes& inputs) {
  const int64_t size = StaticSize(inputs[0], 0);
  return {Shape{size, StaticSize(inputs[0], 1)}, Shape{size}};
}

using CrfTypes = Types<float, double>;
constexpr const char* kTypes = "T: {float, double}";

template <bool kHasPaths>
void RegisterForwardBackward(const std::string& op, const char* output) {
  const std::string gradient_op = op + "Grad";
  std::vector<const char*> inputs = {"inputs: T", "sequence_lengths: int64",
                                     "transition_params: T"};
  if (kHasPaths) inputs.push_back("tag_indices: int64");
  RegisterOp<ValueShapes>({op.c_str(), inputs, {output}, {kTypes}});
  inputs.push_back("gradients: T");
  RegisterOp<GradientShapes>(
      {gradient_op.c_str(), inputs, {"inputs_grad: T", "transition_params_grad: T"}, {kTypes}});
  CrfTypes::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    RegisterKernel<ForwardBackwardKernel<T, kHasPaths, false>>(op.c_str(), {{"T", kDataType<T>}});
    RegisterKernel<ForwardBackwardKernel<T, kHasPaths, true>>(gradient_op.c_str(),
                                                              {{"T", kDataType<T>}});
  });
}

const OnLoad registration([] {
  RegisterForwardBackward<false>("Addons>CrfLogNorm", "log_norm: T");
  RegisterForwardBackward<true>("Addons>CrfLogLikelihood", "log_likelihood: T");
  RegisterOp<DecodeShapes>({"Addons>CrfDecode",
                            {"potentials: T", "sequence_length: int64", "transition_params: T"},
                            {"decode_tags: int32", "best_score: T"},
                            {kTypes}});
  RegisterKernels<DecodeKernel>("Addons>CrfDecode", CrfTypes{});
});

}  // namespace
}  // namespace tfa
