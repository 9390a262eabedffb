// The GPU's algorithms, with the methods of MorphologyCpu. A box takes one pass for each axis, and
// any other footprint one in all. For the gradient a pass notes which tap of each window won, and
// every pixel then collects from the windows that chose it.
#pragma once

#include "custom_ops/image/morphology/morphology_geometry.h"
#include "custom_ops/image/morphology/morphology_math.h"
#include "custom_ops/runtime/algorithms/gpu_access.h"
#include "custom_ops/runtime/algorithms/search.h"
#include "custom_ops/runtime/algorithms/upload.h"

namespace tfa {

// The lines of a batch along one axis, cut into pieces.
struct Lines {
  struct Piece {
    int64_t line, index;  // Where its line starts, and how many pieces come before it there.
  };

  int64_t length, stride, pieces;
  Reach reach;
  Divisor by_stride{stride}, by_pieces{pieces};

  TFA_HOST_DEVICE Piece PieceOf(int64_t step) const {
    const auto inner = by_stride.Split(step), outer = by_pieces.Split(inner.quotient);
    return {outer.quotient * length * stride + inner.remainder, outer.remainder};
  }
};

// As many windows as a window has taps. They all hold one pivot, from which a sweep to either side
// serves them all (van Herk, Gil and Werman).
template <typename K>
struct BoxStep {
  Lines lines;
  PixelOrder<K> order;
  const K* images;
  K* results;
  uint16_t* taps;  // May be null.

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const auto piece = lines.PieceOf(step);
    const int64_t before = lines.reach.before, after = lines.reach.after, length = lines.length;
    const int64_t first = piece.index * lines.reach.side(), pivot = first + after;
    const auto at = [&](int64_t i) { return piece.line + i * lines.stride; };
    K best = order.outside;
    int64_t source = 0;
    const auto write = [&](int64_t window) {
      results[at(window)] = order.ToBits(best);
      if (taps) taps[at(window)] = source - window + before;
    };
    for (int64_t i = pivot < length ? pivot : length - 1; i >= first - before; --i) {
      if (i >= 0) {
        const K key = order.ToKey(images[at(i)]);
        if (key >= best) best = key, source = i;
      }
      if (i + before < length) write(i + before);
    }
    best = order.outside;
    for (int64_t window = first + 1; window <= pivot + before && window < length; ++window) {
      if (window + after < length) {
        const K key = order.ToKey(images[at(window + after)]);
        if (key > best) best = key, source = window + after;
      }
      if (best > order.ToKey(results[at(window)])) write(window);
    }
  }
};

// Gradients, which stay wide between the passes. They are in `wide` unless that is null.
template <typename T>
struct Slopes {
  T* narrow;
  Wide<std::remove_const_t<T>>* wide;
};

// The windows that chose one pixel are neighbours, since a later one never chooses an earlier
// pixel.
template <typename T>
struct BoxGradientStep {
  Lines lines;
  const uint16_t* taps;
  Slopes<const T> from;
  Slopes<T> to;

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    const auto piece = lines.PieceOf(step);
    const int64_t pixel = piece.index, before = lines.reach.before;
    const auto at = [&](int64_t i) { return piece.line + i * lines.stride; };
    const auto source = [&](int64_t window) { return window - before + taps[at(window)]; };
    const int64_t end = pixel + before < lines.length ? pixel + before + 1 : lines.length;
    const int64_t begin = pixel > lines.reach.after ? pixel - lines.reach.after : 0;
    int64_t window = Bisect(begin, end, [&](int64_t i) { return source(i) >= pixel; });
    Wide<T> sum = 0;
    for (; window < end && source(window) == pixel; ++window)
      sum += from.wide ? from.wide[at(window)] : Widen(from.narrow[at(window)]);
    if (to.wide) {
      to.wide[step] = sum;
    } else {
      to.narrow[step] = Narrow<T>(sum);
    }
  }
};

struct Neighbours {
  Volumes volumes;
  const FootprintRun* runs;
  int64_t count;
  Divisor by_channels{volumes.channels}, by_width{volumes.sizes[2]}, by_height{volumes.sizes[1]},
      by_depth{volumes.sizes[0]};

  // Calls `visit(tap, place)` for the taps inside the volume. With a `sign` of -1 the places are
  // those of the windows whose tap lies here.
  template <typename Visit>
  TFA_HOST_DEVICE void ForEach(int64_t place, int sign, const Visit& visit) const {
    const auto x = by_width.Split(by_channels.Quotient(place)), y = by_height.Split(x.quotient);
    const int64_t z = by_depth.Split(y.quotient).remainder;
    const auto is_inside = [&](int64_t i, int axis) { return 0 <= i && i < volumes.sizes[axis]; };
    int32_t tap = 0;
    for (int64_t i = 0; i < count; tap += runs[i++].length) {
      const FootprintRun run = runs[i];
      if (!is_inside(z + sign * run.z, 0) || !is_inside(y.remainder + sign * run.y, 1)) continue;
      const int64_t row = place + sign * (run.z * volumes.stride(0) + run.y * volumes.stride(1));
      for (int32_t k = 0; k < run.length; ++k) {
        const int64_t shift = sign * (run.x + k);
        if (is_inside(x.remainder + shift, 2)) visit(tap + k, row + shift * volumes.channels);
      }
    }
  }
};

template <typename K>
struct FootprintStep {
  Neighbours neighbours;
  PixelOrder<K> order;
  const K* images;
  K* results;
  int32_t* taps;  // May be null.

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    K best = order.outside;
    int32_t winner = -1;
    neighbours.ForEach(step, 1, [&](int32_t tap, int64_t place) {
      const K key = order.ToKey(images[place]);
      if (key > best || winner < 0) best = key, winner = tap;
    });
    results[step] = order.ToBits(best);
    if (taps) taps[step] = winner;
  }
};

template <typename T>
struct FootprintGradientStep {
  Neighbours neighbours;
  const int32_t* taps;
  const T* d_results;
  T* d_images;

  TFA_HOST_DEVICE void operator()(int64_t step) const {
    Wide<T> sum = 0;
    neighbours.ForEach(step, -1, [&](int32_t tap, int64_t window) {
      if (taps[window] == tap) sum += Widen(d_results[window]);
    });
    d_images[step] = Narrow<T>(sum);
  }
};

template <typename Launcher, typename K>
struct MorphologyGpu {
  Launcher launcher;

  void Forward(const MorphologyStages& stages, const PixelOrders<K>& orders, const K* images,
               K* results) const {
    const bool has_one_pass = stages.size() == 1 && AxesOf(stages[0]).size() == 1;
    K* spare = has_one_pass ? nullptr : launcher.template Scratch<K>(stages[0].volumes.size());
    if (stages.size() == 2) {
      // The second stage's first pass must not write what it reads.
      const bool starts_in_results = AxesOf(stages[1]).size() % 2 == 1;
      K *middle = starts_in_results ? spare : results, *other = starts_in_results ? results : spare;
      Apply(stages[0], orders, images, middle, other, nullptr);
      images = middle;
    }
    Apply(stages.back(), orders, images, results, spare, nullptr);
  }

  template <typename T>
  void Backward(const MorphologyStages& stages, const T* images, const T* d_results,
                T* d_images) const {
    const int64_t size = stages[0].volumes.size(), passes = AxesOf(stages[0]).size();
    Workspace<T> space{launcher.template Scratch<uint16_t>((stages[0].is_box ? passes : 2) * size)};
    if (passes > 1) space.last = launcher.template Scratch<Wide<T>>(size);
    if (passes > 2 && sizeof(T) < 4) space.first = launcher.template Scratch<Wide<T>>(size);
    const K* pixels = reinterpret_cast<const K*>(images);
    if (stages.size() == 2) {
      K* middle = reinterpret_cast<K*>(d_images);
      T* d_middle = launcher.template Scratch<T>(size);
      Apply(stages[0], OrdersOf<T>(), pixels, middle, reinterpret_cast<K*>(d_middle), nullptr);
      Pull(stages[1], space, middle, d_results, d_middle);
      d_results = d_middle;
    }
    Pull(stages[0], space, pixels, d_results, d_images);
  }

  template <typename T>
  struct Workspace {
    uint16_t* taps;
    // For the gradients between the passes.
    Wide<T>* first = nullptr;
    Wide<T>* last = nullptr;
  };

  // Of the passes. Rows come first, so that the first extreme in the order of the pixels wins.
  static std::vector<int> AxesOf(const MorphologyStage& stage) {
    std::vector<int> axes;
    for (int axis = 2; stage.is_box && axis >= 0; --axis) {
      if (stage.reach[axis].margin() > 0) axes.push_back(axis);
    }
    return axes.empty() ? std::vector<int>{2} : axes;
  }

  Neighbours NeighboursOf(const MorphologyStage& stage) const {
    const int64_t count = stage.runs.size();
    return {stage.volumes, UploadToDevice(launcher, stage.runs.data(), count), count};
  }

  // The passes write to `results` and `spare` by turns.
  void Apply(const MorphologyStage& stage, const PixelOrders<K>& orders, const K* images,
             K* results, K* spare, uint16_t* taps) const {
    const Volumes& volumes = stage.volumes;
    const PixelOrder<K> order = orders.Of(stage.erodes);
    if (!stage.is_box) {
      return launcher.ForEach(
          volumes.size(), FootprintStep<K>{NeighboursOf(stage), order, images, results, nullptr});
    }
    const std::vector<int> axes = AxesOf(stage);
    for (size_t pass = 0; pass < axes.size(); ++pass) {
      const int64_t length = volumes.sizes[axes[pass]];
      const Reach reach = stage.reach[axes[pass]];
      const Lines lines{length, volumes.stride(axes[pass]), CeilDiv(length, reach.side()), reach};
      K* to = (axes.size() - pass) % 2 == 1 ? results : spare;
      launcher.ForEach(
          volumes.size() / length * lines.pieces,
          BoxStep<K>{lines, order, images, to, taps ? taps + pass * volumes.size() : nullptr});
      images = to;
    }
  }

  template <typename T>
  void Pull(const MorphologyStage& stage, const Workspace<T>& space, const K* images,
            const T* d_results, T* d_images) const {
    const Volumes& volumes = stage.volumes;
    const int64_t size = volumes.size();
    K* unused = reinterpret_cast<K*>(d_images);
    if (!stage.is_box) {
      const Neighbours neighbours = NeighboursOf(stage);
      int32_t* taps = reinterpret_cast<int32_t*>(space.taps);
      const PixelOrder<K> order = OrdersOf<T>().Of(stage.erodes);
      launcher.ForEach(size, FootprintStep<K>{neighbours, order, images, unused, taps});
      return launcher.ForEach(size,
                              FootprintGradientStep<T>{neighbours, taps, d_results, d_images});
    }
    Apply(stage, OrdersOf<T>(), images, unused, reinterpret_cast<K*>(space.last), space.taps);
    const std::vector<int> axes = AxesOf(stage);
    Slopes<const T> from{d_results, nullptr};
    for (size_t pass = axes.size(); pass-- > 0;) {
      const int64_t length = volumes.sizes[axes[pass]];
      const Lines lines{length, volumes.stride(axes[pass]), length, stage.reach[axes[pass]]};
      const Slopes<T> to{d_images, pass == 2 ? space.first : pass == 1 ? space.last : nullptr};
      launcher.ForEach(size, BoxGradientStep<T>{lines, space.taps + pass * size, from, to});
      from = {to.narrow, to.wide};
    }
  }
};

}  // namespace tfa
