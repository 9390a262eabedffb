// The kernels of either device.
#pragma once

#include "custom_ops/image/rotated_boxes/rotated_boxes_math.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename Backend, typename W>
CheckedIou CheckIouInputs(const Backend& backend, const Tensor<const W>& boxes1,
                          const Tensor<const W>& boxes2) {
  const CheckedIou checked = CheckIou(boxes1.shape, boxes2.shape);
  CheckBounds(backend, Offenders<W, 2>{{{boxes1.data, boxes1.size(), "`boxes1` must be finite"},
                                        {boxes2.data, boxes2.size(), "`boxes2` must be finite"}}});
  return checked;
}

template <typename Backend, typename W>
struct IouKernel : Kernel {
  void Compute(Context& context) const override {
    const Backend backend{context};
    const auto boxes1 = context.Input<W>(0), boxes2 = context.Input<W>(1);
    const CheckedIou checked = CheckIouInputs(backend, boxes1, boxes2);
    W* iou = context.Output<W>(0, checked.shape);
    if (ElementCount(checked.shape) == 0) return;
    backend.template Run<W>(
        [&](const auto& loops) { loops.Iou(checked.g, boxes1.data, boxes2.data, iou); });
  }
};

// For one of the two lists, since a loss needs none for its targets.
template <typename Backend, typename W>
struct IouGradientKernel : Kernel {
  explicit IouGradientKernel(const Attributes& attributes)
      : of_second(attributes.Bool("of_boxes2")) {}

  void Compute(Context& context) const override {
    const typename Backend::ForGradient backend{context};
    const auto boxes1 = context.Input<W>(0), boxes2 = context.Input<W>(1);
    const auto gradients = context.Input<W>(2);
    const CheckedIou checked = CheckIouInputs(backend, boxes1, boxes2);
    RequireShape(gradients.shape, checked.shape, "gradients");
    const auto &own = of_second ? boxes2 : boxes1, &others = of_second ? boxes1 : boxes2;
    W* result = context.Output<W>(0, own.shape);
    if (gradients.size() == 0) {
      backend.Zero(result, own.size());
    } else {
      backend.template Run<W>([&](const auto& loops) {
        loops.IouGradient(of_second ? checked.g.Transposed() : checked.g, own.data, others.data,
                          gradients.data, result);
      });
    }
    backend.SpoilIfBad(result, own.size());
  }

  bool of_second;
};

template <typename Backend, typename W>
struct SuppressionKernel : Kernel {
  void Compute(Context& context) const override {
    const Backend backend{context};
    const auto boxes = context.Input<W>(0), scores = context.Input<W>(1);
    Shape shape = CheckRotatedBoxes(boxes.shape, "boxes");
    RequireShape(scores.shape, shape, "scores");
    const int64_t count = shape.back();
    Require(count <= INT32_MAX, "`boxes` must number below 2^31 in an example, got ", count, ".");
    shape.pop_back();
    const Shape most = context.Sizes<int32_t>(2, "max_output_size", shape.size());
    Require(most.size() == 1 && most[0] >= 0, "`max_output_size` must be one size, got ", most,
            ".");
    const SuppressionGeometry g{ElementCount(shape), count, most[0]};
    shape.push_back(g.most);
    const SuppressionInputs<W> in{boxes.data, scores.data,
                                  context.DeviceScalar<W>(3, "iou_threshold"),
                                  context.DeviceScalar<W>(4, "score_threshold")};
    constexpr W kAny = std::numeric_limits<W>::infinity();
    CheckBounds(backend,
                Offenders<W, 4>{
                    {{in.boxes, boxes.size(), "`boxes` must be finite"},
                     {in.scores, scores.size(), "`scores` must be numbers", -kAny, kAny},
                     {in.iou_threshold, 1, "`iou_threshold` must be from 0 to 1", 0, 1},
                     {in.score_threshold, 1, "`score_threshold` must be a number", -kAny, kAny}}});
    int32_t* selected = context.Output<int32_t>(0, shape);
    if (ElementCount(shape) == 0) return;
    backend.template Run<W>([&](const auto& loops) { loops.Suppress(g, in, selected); });
  }
};

template <typename Backend>
void AddRotatedBoxesKernels(Library& library) {
  Types<float, double>::ForEach([&](auto tag) {
    using W = typename decltype(tag)::type;
    const TypeConstraint type{"T", kDataType<W>};
    library.AddKernel<IouKernel<Backend, W>>("Addons>RotatedIou", Backend::kDevice, {type});
    library.AddKernel<IouGradientKernel<Backend, W>>("Addons>RotatedIouGrad", Backend::kDevice,
                                                     {type});
    library.AddKernel<SuppressionKernel<Backend, W>>("Addons>RotatedNonMaxSuppression",
                                                     Backend::kDevice, {type}, {"max_output_size"});
  });
}

}  // namespace tfa
