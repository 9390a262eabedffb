// Samples the columns of a block of positions, and multiplies them while they are in the cache.
#include "custom_ops/image/deform_conv/deform_conv_cpu.h"
#include "custom_ops/image/deform_conv/deform_conv_simd_matrix.h"
#include "custom_ops/image/deform_conv/deform_conv_simd_sites.h"

namespace tfa {
namespace {

constexpr int64_t kBlock = 8 * kTileRows;

int64_t WholeTiles(int64_t rows) { return CeilDiv(rows, kTileRows) * kTileRows; }

// Zeros, with room for whole tiles along both axes.
template <typename T>
struct Matrix : ScratchRows<T> {
  Matrix(int64_t rows, int64_t columns) : ScratchRows<T>(WholeTiles(rows), WholeTiles(columns)) {
    std::fill_n((*this)[0], WholeTiles(rows) * this->stride(), 0);
  }

  void Read(const T* from, int64_t rows, int64_t columns) const {
    for (int64_t i = 0; i < rows; ++i) std::copy_n(from + i * columns, columns, (*this)[i]);
  }
  void Write(int64_t rows, int64_t columns, T* to) const {
    for (int64_t i = 0; i < rows; ++i) std::copy_n((*this)[i], columns, to + i * columns);
  }

  Strided<T> AsIs() const { return {(*this)[0], this->stride(), 1}; }
  Strided<T> Transposed() const { return {(*this)[0], 1, this->stride()}; }
};

// Calls `visit(V{}, sample, its channels in `columns`)` for the samples of a block.
template <typename T, typename Visit>
void ForBlock(const DeformGeometry& g, const ProductInputs<T>& in, const T* zeros, int64_t first,
              int64_t count, const Matrix<T>& columns, const Visit& visit) {
  const int64_t length = g.taps() * g.channels, gap = columns.stride() - length;
  WithVector<T>(g.depth, [&](auto lanes) {
    ForEachSite(g, first, first + count,
                [=, rows = columns[0]](const auto& g, const SampleSite& site, int64_t position) {
                  const int64_t at =
                      site.slot * g.depth - first * length + (position - first) * gap;
                  visit(lanes, Sample<T>(g, site, in.images, in.by, zeros), site.sample, rows + at);
                });
  });
}

}  // namespace

template <Isa kIsa, typename T>
void DeformProductCpu<kIsa, T>::Forward(const DeformGeometry& g, const ProductInputs<T>& in,
                                        T* product) const {
  const int64_t length = g.taps() * g.channels, filters = in.filters;
  const std::vector<T> zeros(g.depth);
  const Matrix<T> kernel(length, filters);
  kernel.Read(in.kernel, length, filters);
  // Each position has the same bits in any task, so their size may follow the threads.
  const int64_t least = CeilDiv(BlockFor(length * CeilDiv(filters, 16) / 4), kBlock);
  const int64_t blocks = std::max(least, g.positions() / kBlock / (8 * threads.count()));
  threads.For(g.positions(), blocks * kBlock, [&](int64_t begin, int64_t end) {
    const int64_t rows = std::min(kBlock, end - begin);
    const Matrix<T> columns(rows, length), sums(rows, filters);
    for (int64_t first = begin; first < end; first += kBlock) {
      const int64_t count = std::min(kBlock, end - first);
      ForBlock(g, in, zeros.data(), first, count, columns,
               [](auto lanes, const Sample<T>& sample, int64_t, T* channels) {
                 sample.template Blend<decltype(lanes)>(channels);
               });
      Multiply({count, length, filters}, columns.AsIs(), kernel, false, sums[0], sums.stride());
      sums.Write(count, filters, product + first * filters);
    }
  });
}

// The kernel's gradient is a sum over parts of the positions, which the sizes alone decide.
template <Isa kIsa, typename T>
void DeformProductCpu<kIsa, T>::Backward(const DeformGeometry& g, const ProductInputs<T>& in,
                                         const T* upstream, const ProductGradients<T>& of) const {
  const int64_t length = g.taps() * g.channels, filters = in.filters;
  const std::vector<T> zeros(g.depth);
  const Matrix<T> transposed(filters, length);
  for (int64_t i = 0; i < length; ++i) {
    for (int64_t f = 0; f < filters; ++f) transposed[f][i] = in.kernel[i * filters + f];
  }
  // All the parts' sums together are smaller than the gradient of the columns.
  const int64_t least = std::max({4 * kBlock, 2 * filters, g.positions() / 256});
  const int64_t part = CeilDiv(least, kBlock) * kBlock, parts = CeilDiv(g.positions(), part);
  const bool streamed = IsWorthStreaming<T>(g.positions() * length);
  const int64_t sum_rows = WholeTiles(length);
  const ScratchRows<T> sums(parts * sum_rows, filters);

  threads.For(g.positions(), part, [&](int64_t begin, int64_t end) {
    const int64_t rows = std::min(kBlock, end - begin);
    const Matrix<T> given(rows, filters), columns(rows, length);
    for (int64_t first = begin; first < end; first += kBlock) {
      const int64_t count = std::min(kBlock, end - first);
      given.Read(upstream + first * filters, count, filters);
      Multiply({count, filters, length}, given.AsIs(), transposed, false, columns[0],
               columns.stride());
      for (int64_t i = 0; i < count; ++i) {
        T* const to = of.columns + (first + i) * length;
        streamed ? StreamCopy(columns[i], length, to) : void(std::copy_n(columns[i], length, to));
      }
      // The samples take the place of their gradients.
      ForBlock(g, in, zeros.data(), first, count, columns,
               [by = of.by](auto lanes, const Sample<T>& sample, int64_t index, T* channels) {
                 sample.template Gradient<decltype(lanes)>(channels).Store(by, index);
                 sample.template Blend<decltype(lanes)>(channels);
               });
      Multiply({length, count, filters}, columns.Transposed(), given, first > begin,
               sums[begin / part * sum_rows], sums.stride());
    }
    FinishStreaming();
  });

  threads.For(length, BlockFor(parts * filters), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      T* const total = of.kernel + i * filters;
      std::fill_n(total, filters, 0);
      for (int64_t p = 0; p < parts; ++p) {
        const T* const sum = sums[p * sum_rows + i];
        for (int64_t f = 0; f < filters; ++f) total[f] += sum[f];
      }
    }
  });
}

template struct DeformProductCpu<kThisIsa, float>;
template struct DeformProductCpu<kThisIsa, double>;

}  // namespace tfa
