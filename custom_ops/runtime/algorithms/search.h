// Searches over a range of indices, by a test that is a functor of the index.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "custom_ops/runtime/core/shape.h"

namespace tfa {

// The integers from `begin` up to but without `end`; none if `end` is not larger.
struct Range {
  int64_t begin, end;
};

// The first index that passes, or `end`. All indices after one that passes must pass too.
template <typename Test>
TFA_HOST_DEVICE int64_t Bisect(int64_t begin, int64_t end, const Test& test) {
  while (begin < end) {
    const int64_t middle = begin + (end - begin) / 2;
    if (test(middle)) {
      end = middle;
    } else {
      begin = middle + 1;
    }
  }
  return begin;
}

// Whether a value is no index into `size` items.
struct IsOutside {
  int64_t size;

  TFA_HOST_DEVICE bool operator()(int64_t index) const {
    return static_cast<uint64_t>(index) >= static_cast<uint64_t>(size);
  }
};

struct IsNotFinite {
  template <typename W>
  TFA_HOST_DEVICE bool operator()(W x) const {
    return !std::isfinite(x);
  }
};

template <typename T>
struct Found {
  int64_t position;
  T value;
};

// Values is a pointer, or a class that computes its elements.
template <typename Values>
using ValueOf = std::decay_t<decltype(std::declval<Values>()[0])>;

// The first of the values that passes.
template <typename Values, typename Test, typename T = ValueOf<Values>>
std::optional<Found<T>> FindOnHost(Values values, int64_t count, const Test& test) {
  for (int64_t i = 0; i < count; ++i) {
    if (test(values[i])) return Found<T>{i, values[i]};
  }
  return std::nullopt;
}

template <typename Values, typename Test>
struct FlagAnyStep {
  Values values;
  Test test;
  int32_t* any;

  // Every writer writes the same.
  TFA_HOST_DEVICE void operator()(int64_t i) const {
    if (test(values[i])) *any = 1;
  }
};

template <typename T>
struct SearchResult {
  int32_t any;
  Found<T> first;
};

template <typename Values, typename Test>
struct FindFirstStep {
  Values values;
  Test test;
  SearchResult<ValueOf<Values>>* result;

  TFA_HOST_DEVICE void operator()(int64_t) const {
    if (!result->any) return;
    int64_t i = 0;
    while (!test(values[i])) ++i;
    result->first = {i, values[i]};
  }
};

// The same for values on a GPU, for which it waits once. It is quick when none passes.
template <typename Launcher, typename Values, typename Test, typename T = ValueOf<Values>>
std::optional<Found<T>> FindOnDevice(const Launcher& launcher, Values values, int64_t count,
                                     const Test& test) {
  if (count == 0) return std::nullopt;
  auto* on_device = launcher.template Scratch<SearchResult<T>>(1);
  launcher.Zero(on_device, 1);
  launcher.ForEach(count, FlagAnyStep<Values, Test>{values, test, &on_device->any});
  launcher.ForEach(1, FindFirstStep<Values, Test>{values, test, on_device});
  const SearchResult<T> result = launcher.Read(on_device);
  return result.any ? std::optional(result.first) : std::nullopt;
}

}  // namespace tfa
