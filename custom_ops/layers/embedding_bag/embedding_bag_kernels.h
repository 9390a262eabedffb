// The kernels of either device. Input 0 of each holds the indices.
#pragma once

#include "custom_ops/layers/embedding_bag/embedding_bag_geometry.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

// Which rows the gradient of the table holds.
enum class Rows { kAll, kUsed, kPadded };

// The checked inputs of one call, and the results that the kernels are made of.
template <typename Backend, typename T>
class BagCall {
 public:
  template <typename Index>
  BagCall(Context& context, const Tensor<const Index>& indices, const Shape& params, bool mean,
          bool checks_ids = true)
      : context_(context),
        backend_{context},
        shape_(indices.shape),
        g_(CheckBags(shape_, params, mean)),
        ids_(checks_ids ? CheckIds(backend_, g_, indices.data) : Ids(indices.data)) {}

  const T* Weights(int input) const { return Input(input, shape_, "weights"); }
  const T* Gradients(int input) const { return Input(input, BagsShape(shape_, g_.width), "grads"); }

  void OutputSums(const T* table, const T* weights) const {
    T* sums = context_.Output<T>(0, BagsShape(shape_, g_.width));
    backend_.template Run<T>([&](const auto& bag) { bag.Forward(g_, ids_, table, weights, sums); });
  }

  void OutputWeightsGradient(int output, const T* table, const T* gradients) const {
    T* result = context_.Output<T>(output, shape_);
    backend_.template Run<T>(
        [&](const auto& bag) { bag.WeightsGradient(g_, ids_, table, gradients, result); });
    backend_.SpoilIfBad(result, g_.positions());
  }

  void OutputTableGradient(Rows kind, const T* weights, const T* gradients) const {
    RowGradients<T> result{};
    int64_t used = 0, count = 0;
    const AllocateRows<T> allocate = [&](int64_t groups) {
      used = kind == Rows::kAll ? 0 : groups;
      count = kind == Rows::kAll ? g_.rows : kind == Rows::kPadded ? g_.most_groups() : groups;
      result.values = context_.Output<T>(0, {count, g_.width});
      backend_.Zero(result.values + used * g_.width, (count - used) * g_.width);
      if (kind != Rows::kAll) result.rows = context_.Output<int64_t>(1, {count});
      return result;
    };
    backend_.template Run<T>(
        [&](const auto& bag) { bag.TableGradient(g_, ids_, weights, gradients, allocate); });
    backend_.SpoilIfBad(result.values, count * g_.width);
    if (kind == Rows::kAll) return;
    backend_.SpoilIfBad(result.rows, count);
    // Only a CPU leaves the padding out.
    if (used < count) std::fill(result.rows + used, result.rows + count, result.rows[used - 1]);
  }

 private:
  const T* Input(int index, const Shape& shape, const char* name) const {
    const auto tensor = context_.Input<T>(index);
    RequireShape(tensor.shape, shape, name);
    return tensor.data;
  }

  Context& context_;
  Backend backend_;
  Shape shape_;
  BagGeometry g_;
  Ids ids_;
};

enum class BagOp { kForward, kDenseGradients, kSparseGradient, kWeightsGradient };

template <typename Backend, typename T, typename Index, BagOp kOp>
class BagKernel : public Kernel {
  using Call =
      BagCall<std::conditional_t<kOp == BagOp::kForward, Backend, typename Backend::ForGradient>,
              T>;

 public:
  explicit BagKernel(const Attributes& attributes)
      : mean_(attributes.Text("combiner") == "MEAN"),
        padded_(kOp == BagOp::kSparseGradient && attributes.Bool("padded")) {}

  void Compute(Context& context) const override {
    const auto indices = context.Input<Index>(0);
    if constexpr (kOp == BagOp::kSparseGradient) {
      const Shape gradients = context.Input<T>(3).shape;
      RequireRank(gradients, std::max<size_t>(indices.shape.size(), 2), "grads");
      const Shape params = {context.Scalar<int64_t>(1, "num_rows"), gradients.back()};
      const Call call(context, indices, params, mean_);
      call.OutputTableGradient(padded_ ? Rows::kPadded : Rows::kUsed, call.Weights(2),
                               call.Gradients(3));
    } else {
      const auto table = context.Input<T>(1);
      constexpr bool kChecksItself = kOp == BagOp::kForward && Backend::kDevice == Device::kCpu;
      const Call call(context, indices, table.shape, mean_, /*checks_ids=*/!kChecksItself);
      if constexpr (kOp == BagOp::kForward) {
        call.OutputSums(table.data, call.Weights(2));
      } else if constexpr (kOp == BagOp::kWeightsGradient) {
        call.OutputWeightsGradient(0, table.data, call.Gradients(2));
      } else {
        call.OutputTableGradient(Rows::kAll, call.Weights(2), call.Gradients(3));
        call.OutputWeightsGradient(1, table.data, call.Gradients(3));
      }
    }
  }

 private:
  bool mean_, padded_;
};

template <typename Backend, BagOp kOp>
void AddBagKernel(Library& library, const char* op,
                  const std::vector<const char*>& host_inputs = {}) {
  FloatTypes::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    library.AddKernel<BagKernel<Backend, T, int32_t, kOp>>(
        op, Backend::kDevice, {{"T", kDataType<T>}, {"Tindices", kDataType<int32_t>}}, host_inputs);
    library.AddKernel<BagKernel<Backend, T, int64_t, kOp>>(
        op, Backend::kDevice, {{"T", kDataType<T>}, {"Tindices", kDataType<int64_t>}}, host_inputs);
  });
}

template <typename Backend>
void AddEmbeddingBagKernels(Library& library) {
  AddBagKernel<Backend, BagOp::kForward>(library, "Addons>EmbeddingBag");
  AddBagKernel<Backend, BagOp::kDenseGradients>(library, "Addons>EmbeddingBagGrad");
  AddBagKernel<Backend, BagOp::kSparseGradient>(library, "Addons>EmbeddingBagSparseGrad",
                                                {"num_rows"});
  AddBagKernel<Backend, BagOp::kWeightsGradient>(library, "Addons>EmbeddingBagWeightsGrad");
}

}  // namespace tfa
