// The kernels of either device. The forward op hands its lattice to the gradient, so that each
// passes over the logits once.
#pragma once

#include "custom_ops/losses/rnnt/rnnt_math.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename Backend, typename T, bool kGradient>
struct RnntKernel : Kernel {
  using W = Wide<T>;
  using Node = RnntNode<W>;
  static_assert(sizeof(Node) == Node::kFields * sizeof(W));

  int64_t blank;

  explicit RnntKernel(const Attributes& attributes) : blank(attributes.Int("blank")) {}

  void Compute(Context& context) const override {
    const std::conditional_t<kGradient, typename Backend::ForGradient, Backend> backend{context};
    const auto logits = context.Input<T>(0);
    const RnntBatch batch =
        CheckRnntBatch(backend, logits.shape, context.Input<int64_t>(1), context.Input<int64_t>(2),
                       context.Input<int64_t>(3), blank);
    const Shape lattice_shape{batch.size, batch.frames, batch.columns, Node::kFields};
    if constexpr (kGradient) {
      const auto lattice = context.Input<W>(4), d_losses = context.Input<W>(5);
      RequireShape(lattice.shape, lattice_shape, "lattice");
      RequireShape(d_losses.shape, {batch.size}, "gradients");
      const auto* nodes = reinterpret_cast<const Node*>(lattice.data);
      T* d_logits = context.Output<T>(0, logits.shape, {0});
      backend.template Run<T>([&](const auto& rnnt) {
        rnnt.Backward(batch, logits.data, nodes, d_losses.data, d_logits);
      });
      backend.SpoilIfBad(d_logits, logits.size());
    } else {
      W* losses = context.Output<W>(0, {batch.size});
      auto* nodes = reinterpret_cast<Node*>(context.Output<W>(1, lattice_shape));
      backend.template Run<T>(
          [&](const auto& rnnt) { rnnt.Forward(batch, logits.data, losses, nodes); });
    }
  }
};

template <typename Backend>
void AddRnntKernels(Library& library) {
  FloatTypes::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    const std::vector<TypeConstraint> types{{"T", kDataType<T>}, {"W", kDataType<Wide<T>>}};
    library.AddKernel<RnntKernel<Backend, T, false>>("Addons>RnntLoss", Backend::kDevice, types);
    library.AddKernel<RnntKernel<Backend, T, true>>("Addons>RnntLossGrad", Backend::kDevice, types);
  });
}

}  // namespace tfa
