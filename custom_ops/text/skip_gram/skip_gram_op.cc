#include "custom_ops/text/skip_gram/skip_gram_kernels.h"

namespace tfa {
namespace {

StaticShapes TwoVectors(const StaticShapes&) { return {Shape{kUnknown}, Shape{kUnknown}}; }

}  // namespace

void Declare(Library& library) {
  library.AddOp({"Addons>SkipGramGenerateCandidates",
                 {"input_tensor: T", "min_skips: int32", "max_skips: int32", "start: int32",
                  "limit: int32", "emit_self_as_target: bool"},
                 {"tokens: T", "labels: T"},
                 {"T: type", "seed: int = 0", "seed2: int = 0"},
                 TwoVectors,
                 /*stateful=*/true});
  AddSkipGramKernels(library);
}

}  // namespace tfa
