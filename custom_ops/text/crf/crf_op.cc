#include "custom_ops/runtime/simd/cpu_backend.h"
#include "custom_ops/text/crf/crf_cpu.h"
#include "custom_ops/text/crf/crf_kernels.h"

namespace tfa {
namespace {

StaticShapes ValueShapes(const StaticShapes& inputs) { return {Shape{StaticSize(inputs[0], 0)}}; }

StaticShapes DecodeShapes(const StaticShapes& inputs) {
  const int64_t size = StaticSize(inputs[0], 0);
  return {Shape{size, StaticSize(inputs[0], 1)}, Shape{size}};
}

StaticShapes TopKShapes(const StaticShapes& inputs) {
  const int64_t size = StaticSize(inputs[0], 0);
  return {Shape{size, kUnknown, StaticSize(inputs[0], 1)}, Shape{size, kUnknown}};
}

constexpr const char* kTypes = "T: {float, double}";

void AddSums(Library& library, const std::string& op, bool has_paths, const char* output) {
  std::vector<const char*> inputs = {"inputs: T", "sequence_lengths: int64",
                                     "transition_params: T"};
  if (has_paths) inputs.push_back("tag_indices: int64");
  library.AddOp({op, inputs, {output}, {kTypes}, ValueShapes});
  inputs.push_back("gradients: T");
  library.AddOp({op + "Grad",
                 inputs,
                 {"inputs_grad: T", "transition_params_grad: T"},
                 {kTypes},
                 LikeInputs<0, 2>});
}

}  // namespace

void Declare(Library& library) {
  AddSums(library, "Addons>CrfLogNorm", false, "log_norm: T");
  AddSums(library, "Addons>CrfLogLikelihood", true, "log_likelihood: T");
  const std::vector<const char*> inputs = {"potentials: T", "sequence_length: int64",
                                           "transition_params: T"};
  library.AddOp({"Addons>CrfMarginals", inputs, {"marginals: T"}, {kTypes}, LikeInputs<0>});
  library.AddOp({"Addons>CrfDecode",
                 inputs,
                 {"decode_tags: int32", "best_score: T"},
                 {kTypes},
                 DecodeShapes});
  library.AddOp({"Addons>CrfDecodeTopK",
                 inputs,
                 {"decode_tags: int32", "scores: T"},
                 {kTypes, "k: int"},
                 TopKShapes});
  AddCrfKernels<CpuBackend<CrfCpu>>(library);
}

}  // namespace tfa
