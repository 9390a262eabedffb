// A task goes down an image, and keeps the tables of just two rows of tiles.
#include "custom_ops/image/clahe/clahe_cpu.h"
#include "custom_ops/runtime/simd/streaming.h"

namespace tfa {
namespace {

// Neighbouring bytes are often equal. Histograms that take turns spare them a wait for each other.
template <typename T>
constexpr int kHistograms = sizeof(T) == 1 ? 4 : 1;

template <typename T>
void Count(const ClaheGeometry& g, const T* plane, int64_t row, int64_t column, int32_t* counts) {
  constexpr int kWays = kHistograms<T>;
  std::fill_n(counts, kWays * kLevels<T>, 0);
  const int64_t left = column * g.x.side, right = left + g.x.side, step = g.channels;
  const int64_t inside = std::min(right, g.x.pixels);
  for (int64_t y = row * g.y.side; y < (row + 1) * g.y.side; ++y) {
    const T* line = plane + g.y.Source(y) * g.row_size();
    // A tile's lines are too short for the processor to see them coming.
    Fetch(plane + std::min(y + g.y.side, g.y.pixels - 1) * g.row_size() + left * step,
          g.x.side * step);
    int64_t x = left;
#pragma GCC unroll 2
    for (; x + 4 <= inside; x += 4) {
      for (int k = 0; k < 4; ++k) ++counts[k % kWays * kLevels<T> + line[(x + k) * step]];
    }
    for (; x < right; ++x) ++counts[line[g.x.Source(x) * step]];
  }
  for (int k = 1; k < kWays; ++k) {
    for (int i = 0; i < kLevels<T>; ++i) counts[i] += counts[k * kLevels<T> + i];
  }
}

// Clips a histogram, spreads what it lost evenly, and scales its running sum to the levels.
template <typename T>
void MakeTable(const ClaheGeometry& g, int32_t* __restrict counts, T* __restrict table) {
  constexpr int32_t kCount = kLevels<T>;
  const int32_t most = g.most;
  const double area = g.area;
  int32_t lost = g.area;
  for (int i = 0; i < kCount; ++i) {
    counts[i] = std::min(counts[i], most);
    lost -= counts[i];
  }
  const int32_t each = lost / kCount, rest = lost % kCount;
  for (int i = 0; i < rest; ++i) ++counts[i * (kCount / rest)];
  for (int32_t i = 0, sum = 0; i < kCount; ++i) counts[i] = sum += counts[i] + each;
  // Adding 2^52 rounds to even, and leaves the integer in the lowest bits.
  for (int i = 0; i < kCount; ++i)
    table[i] = BitCast<uint64_t>(counts[i] * (kCount - 1.0) / area + 0x1p52);
}

TFA_INLINE void StoreLevels(Vec<float> blend, uint8_t* to) { Store(blend, to); }

// Adding 2^23 rounds, and a blend of levels needs no saturation.
TFA_INLINE void StoreLevels(Vec<float> blend, uint16_t* to) {
  const auto whole = BitCast<Vec<uint32_t>>(blend + 0x1p23f);
  StoreRaw(__builtin_convertvector(whole, Vec<uint16_t, kLanes<float>>), to);
}

// For each element of a row: where the tables of its cell start, and the weight of the right ones.
struct Columns {
  std::vector<int64_t> starts;
  std::vector<float> weights;

  Columns(const ClaheGeometry& g, int64_t levels) {
    for (int64_t x = 0; x < g.x.pixels; ++x) {
      for (int64_t c = 0; c < g.channels; ++c)
        starts.push_back((g.x.Cell(x) * g.channels + c) * levels);
      weights.insert(weights.end(), g.channels, g.x.Weight(x));
    }
    weights.resize(weights.size() + kLanes<float>);
  }
};

template <typename T>
class Equalizer {
 public:
  Equalizer(const ClaheGeometry& g, const Columns& columns, const T* image)
      : g_(g), columns_(columns), image_(image), stride_(g.channels * kLevels<T>) {}

  // Writes the rows of the cells from `first` to before `end`.
  void Run(int64_t first, int64_t end, T* output) {
    MakeTables(g_.y.TileBefore(first), lower_);
    for (int64_t cell = first; cell < end; ++cell) {
      std::swap(upper_, lower_);
      if (g_.y.TileAfter(cell) == g_.y.TileBefore(cell)) {
        lower_ = upper_;
      } else {
        MakeTables(g_.y.TileAfter(cell), lower_);
      }
      if constexpr (kPacked) Pack();
      for (int64_t y = g_.y.CellStart(cell); y < g_.y.CellStart(cell + 1); ++y)
        BlendRow(image_ + y * g_.row_size(), g_.y.Weight(y), output + y * g_.row_size());
    }
  }

 private:
  // The four bytes that a pixel blends fit in one word, and so take one look-up.
  static constexpr bool kPacked = sizeof(T) == 1;
  static constexpr int kBits = 8 * sizeof(T), kChunk = 256;

  // The outermost tiles stand twice, so that cell i reads tables i and i + 1.
  void MakeTables(int64_t row, std::vector<T>& tables) {
    tables.resize((g_.x.tiles + 2) * stride_);
    T* const own = tables.data() + stride_;
    for (int64_t column = 0; column < g_.x.tiles; ++column) {
      for (int64_t c = 0; c < g_.channels; ++c) {
        Count(g_, image_ + c, row, column, counts_.data());
        MakeTable(g_, counts_.data(), own + column * stride_ + c * kLevels<T>);
      }
    }
    std::copy_n(own, stride_, own - stride_);
    std::copy_n(own + (g_.x.tiles - 1) * stride_, stride_, own + g_.x.tiles * stride_);
  }

  void Pack() {
    const int64_t count = (g_.x.tiles + 1) * stride_, stride = stride_;
    packed_.resize(count);
    const T *upper = upper_.data(), *lower = lower_.data();
    uint32_t* __restrict packed = packed_.data();
    for (int64_t i = 0; i < count; ++i)
      packed[i] = Pair(upper + i, stride) | Pair(lower + i, stride) << 16;
  }

  static uint32_t Pair(const T* left, int64_t stride) {
    return *left | uint32_t{left[stride]} << kBits;
  }

  void BlendRow(const T* row, float down, T* output) const {
    constexpr int kStep = kLanes<float>;
    static constexpr uint32_t kMask = kLevels<T> - 1;
    const auto floats = [](Vec<uint32_t> levels) {
      return __builtin_convertvector(BitCast<Vec<int32_t>>(levels & kMask), Vec<float>);
    };
    const T* const next_output = output + g_.row_size();
    uint32_t above[kChunk], below[kChunk];
    for (int64_t first = 0; first < g_.row_size(); first += kChunk) {
      const int count = std::min<int64_t>(kChunk, g_.row_size() - first);
      const int64_t* starts = columns_.starts.data() + first;
      const float* weights = columns_.weights.data() + first;
      Fetch(next_output + first, count);
#pragma GCC unroll 8
      for (int i = 0; i < count; ++i) {
        const int64_t at = starts[i] + row[first + i];
        if constexpr (kPacked) {
          above[i] = packed_[at];
        } else {
          above[i] = Pair(&upper_[at], stride_);
          below[i] = Pair(&lower_[at], stride_);
        }
      }
      for (int i = count; i % kStep != 0; ++i) above[i] = below[i] = 0;
      for (int i = 0; i < count; i += kStep) {
        const auto across = [&, right = Load(weights + i)](Vec<uint32_t> pair) {
          return floats(pair) + right * (floats(pair >> kBits) - floats(pair));
        };
        const auto pairs = LoadRaw<Vec<uint32_t>>(above + i);
        const Vec<float> top = across(pairs);
        const Vec<float> bottom = across(kPacked ? pairs >> 16 : LoadRaw<Vec<uint32_t>>(below + i));
        const Vec<float> blend = top + down * (bottom - top);
        if (i + kStep <= count) {
          StoreLevels(blend, output + first + i);
        } else {
          T last[kStep];
          StoreLevels(blend, last);
          std::copy_n(last, count - i, output + first + i);
        }
      }
    }
  }

  const ClaheGeometry g_;
  const Columns& columns_;
  const T* const image_;
  const int64_t stride_;  // From one tile's tables to the next one's.
  std::vector<int32_t> counts_ = std::vector<int32_t>(kHistograms<T> * kLevels<T>);
  std::vector<T> upper_, lower_;
  std::vector<uint32_t> packed_;
};

}  // namespace

template <Isa kIsa, typename T>
void ClaheCpu<kIsa, T>::Equalize(const ClaheGeometry& g, const T* images, T* output) const {
  RequireFitsInMemory({threads.count(), g.x.tiles + 2, g.channels, kLevels<T>}, 6);
  const Columns columns(g, kLevels<T>);
  const int64_t size = g.y.pixels * g.row_size(), cells = g.y.tiles + 1;
  const int64_t cost = 2 * size + g.y.tiles * g.x.tiles * g.channels * kLevels<T>;
  // Each further part of an image makes one row of tables again, so only idle threads get one.
  const int64_t parts = std::min({CeilDiv(threads.count(), g.batch), cells, 1 + (cost >> 17)});
  threads.For(g.batch * parts, BlockFor(cost / parts), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t image = i / parts, part = i % parts;
      Equalizer<T>(g, columns, images + image * size)
          .Run(cells * part / parts, cells * (part + 1) / parts, output + image * size);
    }
  });
}

template struct ClaheCpu<kThisIsa, uint8_t>;
template struct ClaheCpu<kThisIsa, uint16_t>;

}  // namespace tfa
