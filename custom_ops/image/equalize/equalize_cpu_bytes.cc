#include <atomic>

#include "custom_ops/image/equalize/equalize_cpu.h"

namespace tfa {
namespace {

constexpr int64_t kBlock = kImageBlock / kByteTables * kByteTables;

// Calls `visit(i, table)` for each i in [begin, end), where `begin` starts a round of the tables.
template <typename Visit>
TFA_INLINE void ForBytes(int64_t begin, int64_t end, const Visit& visit) {
  int64_t i = begin;
  for (; i + kByteTables <= end; i += kByteTables) {
#pragma GCC unroll 12
    for (int table = 0; table < kByteTables; ++table) visit(i + table, table);
  }
  for (int table = 0; i < end; ++i, ++table) visit(i, table);
}

}  // namespace

void EqualizeBytes(const Threads& threads, const Levels& levels, int64_t size, int64_t channels,
                   const uint8_t* from, uint8_t* to) {
  std::vector<std::atomic<int64_t>> totals(channels * 256);
  threads.For(size, kBlock, [&, from](int64_t begin, int64_t end) {
    // The padding keeps a flat image's counts out of each other's cache sets.
    uint32_t counts[kByteTables][256 + 16] = {};
    ForBytes(begin, end, [&counts, from](int64_t i, int table) { ++counts[table][from[i]]; });
    for (int64_t table = kByteTables - 1; table >= channels; --table) {
      for (int level = 0; level < 256; ++level)
        counts[table - channels][level] += counts[table][level];
    }
    for (int64_t i = 0; i < channels * 256; ++i) totals[i] += counts[i / 256][i % 256];
  });

  uint8_t tables[kByteTables][256];
  for (int64_t channel = 0; channel < channels; ++channel) {
    int64_t table[256];
    std::copy_n(&totals[channel * 256], 256, table);
    for (int level = 255; level > levels.top; --level) {
      if (table[level] > 0) RefuseValue(level, levels);
    }
    const bool changes = SpreadLevels(table, levels.top);
    for (int level = 0; level < 256; ++level)
      tables[channel][level] = changes ? table[level] : level;
  }
  for (int64_t table = channels; table < kByteTables; ++table)
    std::copy_n(tables[table - channels], 256, tables[table]);

  threads.For(size, kBlock, [&](int64_t begin, int64_t end) {
    ForBytes(begin, end,
             [&tables, from, to](int64_t i, int table) { to[i] = tables[table][from[i]]; });
  });
}

}  // namespace tfa
