#include "custom_ops/layers/embedding_bag/embedding_bag_cpu.h"
#include "custom_ops/layers/embedding_bag/embedding_bag_kernels.h"
#include "custom_ops/runtime/simd/cpu_backend.h"

namespace tfa {
namespace {

StaticShapes SumsShape(const StaticShapes& inputs) {
  if (!inputs[0] || inputs[0]->empty()) return {std::nullopt};
  return {BagsShape(*inputs[0], StaticSize(inputs[1], 1))};
}

StaticShapes SlicesShapes(const StaticShapes& inputs) {
  return {Shape{kUnknown, StaticSize(inputs[3], -1)}, Shape{kUnknown}};
}

}  // namespace

void Declare(Library& library) {
  const std::vector<const char*> attributes = {"T: {bfloat16, half, float, double}",
                                               "Tindices: {int32, int64}",
                                               "combiner: {'SUM', 'MEAN'} = 'SUM'"};
  library.AddOp({"Addons>EmbeddingBag",
                 {"indices: Tindices", "params: T", "weights: T"},
                 {"output: T"},
                 attributes,
                 SumsShape});
  // SavedModels of 0.23 hold this op, which writes a whole table. Training uses the two below.
  library.AddOp({"Addons>EmbeddingBagGrad",
                 {"indices: Tindices", "params: T", "weights: T", "grads: T"},
                 {"params_grads: T", "weights_grads: T"},
                 attributes,
                 LikeInputs<1, 2>});
  // The gradient of each row that `indices` names, once, in rising order of `rows`.
  // XLA needs sizes that do not depend on the data, so `padded` repeats the last row with zeros,
  // up to the number of indices or of rows, whichever is smaller. A GPU always pads, so as not to
  // wait.
  std::vector<const char*> with_padded = attributes;
  with_padded.push_back("padded: bool = false");
  library.AddOp({"Addons>EmbeddingBagSparseGrad",
                 {"indices: Tindices", "num_rows: int64", "weights: T", "grads: T"},
                 {"values: T", "rows: int64"},
                 with_padded,
                 SlicesShapes});
  library.AddOp({"Addons>EmbeddingBagWeightsGrad",
                 {"indices: Tindices", "params: T", "grads: T"},
                 {"weights_grads: T"},
                 attributes,
                 LikeInputs<0>});
  AddEmbeddingBagKernels<CpuBackend<EmbeddingBagCpu>>(library);
}

}  // namespace tfa
