// The best path and the k best.
#include "custom_ops/text/crf/crf_cpu.h"
#include "custom_ops/text/crf/crf_simd_decoder.h"
#include "custom_ops/text/crf/crf_simd_ranker.h"

namespace tfa {

template <Isa kIsa, typename T>
void CrfCpu<kIsa, T>::Decode(const CrfBatch<T>& batch, int32_t* paths, T* best_scores) const {
  const Decoder<T> decoder(batch);
  const int64_t block = SequencesPerTask(batch.steps, batch.tags);
  threads.For(batch.size, block, [&](int64_t begin, int64_t end) {
    Rows<T> best(Longest(batch.lengths, begin, end), PaddedWidth<T>(batch.tags)),
        ways(1, best.width());
    for (int64_t i = begin; i < end; ++i)
      best_scores[i] = decoder.Decode(i, best, ways[0], paths + i * batch.steps);
  });
}

template <Isa kIsa, typename T>
void CrfCpu<kIsa, T>::DecodeTopK(const CrfBatch<T>& batch, int64_t k, int32_t* paths,
                                 T* scores) const {
  const Decoder<T> decoder(batch);
  const int64_t block = CeilDiv(SequencesPerTask(batch.steps, batch.tags), k);
  threads.For(batch.size, block, [&](int64_t begin, int64_t end) {
    Ranker<T> ranker(batch, decoder, k, Longest(batch.lengths, begin, end));
    for (int64_t i = begin; i < end; ++i)
      ranker.Rank(i, paths + i * k * batch.steps, scores + i * k);
  });
}

template void CrfCpu<kThisIsa, float>::Decode(const CrfBatch<float>&, int32_t*, float*) const;
template void CrfCpu<kThisIsa, double>::Decode(const CrfBatch<double>&, int32_t*, double*) const;
template void CrfCpu<kThisIsa, float>::DecodeTopK(const CrfBatch<float>&, int64_t, int32_t*,
                                                  float*) const;
template void CrfCpu<kThisIsa, double>::DecodeTopK(const CrfBatch<double>&, int64_t, int32_t*,
                                                   double*) const;

}  // namespace tfa
