// The kernels, which are for the CPU alone.
#pragma once

#include "custom_ops/image/connected_components/connected_components_cpu.h"
#include "custom_ops/runtime/core/library.h"

namespace tfa {

template <typename Loops, typename T>
Compare Comparison(const Context&, const Loops& loops, const Grid& grid, const T* pixels) {
  return loops.CompareNumbers(grid, EncodingOf<T>(), reinterpret_cast<const BitsOf<T>*>(pixels));
}

template <typename Loops>
Compare Comparison(const Context& context, const Loops&, const Grid& grid, const String* pixels) {
  return [=, &context](int64_t first, const int64_t* offsets, int count, uint64_t* bits) {
    const auto text = [&](int64_t i) { return context.View(pixels[i]); };
    for (int k = 0; k < count; ++k) {
      bits[k] = CompareOneByOne(
          grid, first, offsets[k], [&](int64_t i) { return !text(i).empty(); },
          [&](int64_t i, int64_t j) { return text(i) == text(j); });
    }
  };
}

// 0.23's op, which gives int64, has no attributes.
template <typename Backend, typename T, typename Label>
class ComponentsKernel : public Kernel {
 public:
  explicit ComponentsKernel(const Attributes& attributes)
      : connectivity_(kHasAttributes ? attributes.Int("connectivity") : 1),
        channel_axis_(kHasAttributes && attributes.Bool("channel_axis")) {}

  void Compute(Context& context) const override {
    const auto image = context.Input<T>(0);
    const Grid grid = CheckGrid(image.shape, connectivity_, channel_axis_);
    Label* labels = context.Output<Label>(0, image.shape);
    Backend{context}.Run([&](const auto& loops) {
      loops.Number(grid, Comparison(context, loops, grid, image.data), labels);
    });
  }

 private:
  static constexpr bool kHasAttributes = std::is_same_v<Label, int32_t>;

  int64_t connectivity_;
  bool channel_axis_;
};

template <typename Backend, typename T, bool kLargest>
class SelectionKernel : public Kernel {
 public:
  explicit SelectionKernel(const Attributes& attributes)
      : connectivity_(attributes.Int("connectivity")) {}

  void Compute(Context& context) const override {
    const auto images = context.Input<T>(0);
    const Grid grid = CheckGrid(images.shape, connectivity_);
    const int64_t min_size = kLargest ? 0 : context.Scalar<int64_t>(1, "min_size");
    Require(min_size >= 0, "`min_size` must be zero or more, got ", min_size, ".");
    T* kept = context.Output<T>(0, images.shape);
    Backend{context}.Run([&](const auto& loops) {
      loops.Keep(grid, {min_size, kLargest}, EncodingOf<T>(),
                 reinterpret_cast<const BitsOf<T>*>(images.data),
                 reinterpret_cast<BitsOf<T>*>(kept));
    });
  }

 private:
  int64_t connectivity_;
};

template <typename Backend>
void AddConnectedComponentsKernels(Library& library) {
  const auto add_labelling = [&](auto tag) {
    using T = typename decltype(tag)::type;
    const TypeConstraint t{"dtype", kDataType<T>};
    library.AddKernel<ComponentsKernel<Backend, T, int32_t>>("Addons>ConnectedComponents",
                                                             Backend::kDevice, {t});
    library.AddKernel<ComponentsKernel<Backend, T, int64_t>>("Addons>ImageConnectedComponents",
                                                             Backend::kDevice, {t});
  };
  add_labelling(Tag<String>{});
  MaskTypes::ForEach([&](auto tag) {
    using T = typename decltype(tag)::type;
    const TypeConstraint t{"T", kDataType<T>};
    add_labelling(tag);
    library.AddKernel<SelectionKernel<Backend, T, false>>("Addons>RemoveSmallComponents",
                                                          Backend::kDevice, {t});
    library.AddKernel<SelectionKernel<Backend, T, true>>("Addons>LargestComponent",
                                                         Backend::kDevice, {t});
  });
}

}  // namespace tfa
