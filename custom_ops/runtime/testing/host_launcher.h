// Runs the steps of a GPU algorithm on the host, as CudaLauncher would.
#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <numeric>
#include <vector>

namespace tfa::testing {

class HostLauncher {
 public:
  // Backwards, so that a step that relies on the order of its indices is found out.
  template <typename Step>
  void ForEach(int64_t count, const Step& step) const {
    for (int64_t i = count; i-- > 0;) step(i);
  }

  template <typename Step>
  void ForEachTeam(int64_t count, int64_t, const Step& step) const {
    ForEach(count, [&](int64_t i) { step(i, *this); });
  }

  // Filled with rubbish, as on a GPU.
  template <typename T>
  T* Scratch(int64_t count) const {
    return reinterpret_cast<T*>(blocks_.emplace_back(count * sizeof(T), 0xff).data());
  }

  template <typename T>
  void Zero(T* data, int64_t count) const {
    std::fill_n(data, count, T{});
  }

  int SortPairs(uint32_t* keys[2], uint32_t* values[2], uint32_t count, int bits) const {
    const auto key = [&](uint32_t i) { return keys[0][i] << (32 - bits); };
    std::vector<uint32_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return key(a) < key(b); });
    for (uint32_t i = 0; i < count; ++i)
      keys[1][i] = keys[0][order[i]], values[1][i] = values[0][order[i]];
    return 1;
  }

  template <typename T>
  T Read(const T* data) const {
    return *data;
  }

 private:
  mutable std::list<std::vector<uint8_t>> blocks_;
};

}  // namespace tfa::testing
