// A row of a large table is seldom on a page whose address the processor still knows, and finding
// that out takes a third of a look-up. Huge pages spare it.
#include <atomic>

#include "custom_ops/layers/embedding_bag/embedding_bag_cpu.h"
#include "custom_ops/runtime/core/memory.h"

namespace tfa {
namespace {

// The processor remembers the pages of a smaller table.
constexpr int64_t kLeastBytes = 8 << 20;

// Moving a larger one would stall a call for long. The system may move it at its leisure.
constexpr int64_t kMostMovedBytes = 256 << 20;

// Moving this many bytes takes about as long as one look-up gains.
constexpr int64_t kBytesPerLookUp = 16;

// Callers that race, or tables that share a tally, only put the move off or repeat it.
struct Tally {
  std::atomic<const void*> table;
  std::atomic<int64_t> look_ups;
};

Tally tallies[61];

}  // namespace

bool IsDueForHugePages(const void* table, int64_t bytes, int64_t look_ups) {
  if (bytes < kLeastBytes) return false;
  Tally& tally = tallies[reinterpret_cast<uintptr_t>(table) / 4096 % std::size(tallies)];
  if (tally.table != table) tally.table = table, tally.look_ups = 0;
  const int64_t due = std::min(bytes, kMostMovedBytes) / kBytesPerLookUp;
  if (tally.look_ups >= due) return false;
  const int64_t before = tally.look_ups.fetch_add(look_ups);
  return before < due && before + look_ups >= due;
}

void NoteLookUps(const void* table, int64_t bytes, int64_t look_ups) {
  if (!IsDueForHugePages(table, bytes, look_ups)) return;
  if (bytes <= kMostMovedBytes) MoveToHugePages(table, bytes);
  PreferHugePages(table, bytes);
}

}  // namespace tfa
