// A window that slides over padded images of rank 2, 3 or 4.
#pragma once

#include <string>

#include "custom_ops/runtime/algorithms/images.h"

namespace tfa {

// The same limit is in tensorflow_addons/image/_filters/filter_window.py.
constexpr int64_t kMostTaps = 1 << 16;

enum class Padding { kConstant, kReflect, kSymmetric };

constexpr char kPaddingAttribute[] = "padding: {'CONSTANT', 'REFLECT', 'SYMMETRIC'} = 'REFLECT'";

inline Padding ParsePadding(const std::string& name) {
  if (name == "CONSTANT") return Padding::kConstant;
  return name == "REFLECT" ? Padding::kReflect : Padding::kSymmetric;
}

// Output i is made from the padded positions [i, i + taps).
struct Axis {
  int64_t size, taps;
  Padding padding;

  // An even window reaches further forward than back.
  TFA_HOST_DEVICE int64_t before() const { return (taps - 1) / 2; }
  int64_t padded() const { return size + taps - 1; }

  // Whether the window of an output lies within the image.
  TFA_HOST_DEVICE bool IsInterior(int64_t output) const {
    return output >= before() && output - before() + taps <= size;
  }

  // The index that a padded position repeats, or -1 for the constant. The axis must not be empty.
  TFA_HOST_DEVICE int64_t Source(int64_t position) const {
    const int64_t index = position - before();
    return index >= 0 && index < size ? index : SourceBeyond(index, size, padding);
  }

  TFA_SELDOM static int64_t SourceBeyond(int64_t index, int64_t size, Padding padding) {
    if (padding == Padding::kConstant) return -1;
    if (size == 1) return 0;
    const int64_t repeated_edge = padding == Padding::kSymmetric;
    const int64_t period = 2 * (size - 1 + repeated_edge);
    const int64_t phase = (index % period + period) % period;
    return phase < size ? phase : period - repeated_edge - phase;
  }

  // Calls `visit(position, Source(position))` for the positions outside the image.
  template <typename Visit>
  TFA_HOST_DEVICE void ForEachPad(Visit visit) const {
    for (int64_t i = 0; i < taps - 1; ++i) {
      const int64_t position = i < before() ? i : i + size;
      visit(position, Source(position));
    }
  }
};

struct Window {
  int64_t batch;
  Axis rows, columns;
  int64_t channels;

  TFA_HOST_DEVICE int64_t row_length() const { return columns.size * channels; }
  TFA_HOST_DEVICE int64_t area() const { return rows.taps * columns.taps; }
  bool empty() const { return batch == 0 || rows.size == 0 || row_length() == 0; }
};

inline Window CheckWindow(const Shape& given, const char* name, const Shape& filter_shape,
                          Padding padding) {
  const Shape images = WithFourAxes(given, name);
  ElementCount(images);
  const auto fits = [](int64_t taps) { return taps >= 1 && taps <= kMostTaps; };
  Require(filter_shape.size() == 2 && fits(filter_shape[0]) && fits(filter_shape[1]),
          "`filter_shape` must be two sizes from 1 to ", kMostTaps, ", got ", filter_shape, ".");
  return {images[0],
          {images[1], filter_shape[0], padding},
          {images[2], filter_shape[1], padding},
          images[3]};
}

// Correlates each channel with the outer product of two vectors of weights.
template <typename W>
struct SeparableFilter {
  Window window;
  const W *vertical, *horizontal;
};

}  // namespace tfa
