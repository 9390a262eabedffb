// A checked batch for the transducer loss.
#pragma once

#include "custom_ops/runtime/algorithms/search.h"
#include "custom_ops/runtime/core/tensor.h"

namespace tfa {

// Each example has a lattice of `frames` rows and `columns` columns. Node (t, u) has seen t frames
// and emitted u labels, and has `words` logits.
struct RnntBatch {
  int64_t size, frames, columns, words;
  int64_t blank;                                 // From 0.
  const int64_t* labels;                         // [size, columns - 1]
  const int64_t *logit_lengths, *label_lengths;  // [size]

  TFA_HOST_DEVICE int64_t nodes() const { return size * frames * columns; }

  // How many nodes of a row are not padding.
  TFA_HOST_DEVICE int64_t Width(int64_t example, int64_t t) const {
    return t < logit_lengths[example] ? label_lengths[example] + 1 : 0;
  }

  // The label that leaves column u, or -1 if none is left.
  TFA_HOST_DEVICE int64_t Label(int64_t example, int64_t u) const {
    return u < label_lengths[example] ? labels[example * (columns - 1) + u] : -1;
  }
};

struct RnntFault {
  enum Kind { kNone, kLogitLength, kLabelLength, kLabel } kind;
  int64_t value;
};

// What is wrong with each column of each example. One search covers all three inputs, since a GPU
// has to wait for it.
struct RnntFaults {
  RnntBatch batch;

  TFA_HOST_DEVICE RnntFault operator[](int64_t i) const {
    const int64_t example = i / batch.columns, u = i % batch.columns;
    const int64_t frames = batch.logit_lengths[example], labels = batch.label_lengths[example];
    if (frames < 0 || frames > batch.frames) return {RnntFault::kLogitLength, frames};
    if (IsOutside{batch.columns}(labels)) return {RnntFault::kLabelLength, labels};
    const int64_t label = batch.Label(example, u);
    const bool is_bad = u < labels && (IsOutside{batch.words}(label) || label == batch.blank);
    return {is_bad ? RnntFault::kLabel : RnntFault::kNone, label};
  }
};

struct IsRnntFault {
  TFA_HOST_DEVICE bool operator()(RnntFault fault) const { return fault.kind != RnntFault::kNone; }
};

template <typename Backend>
RnntBatch CheckRnntBatch(const Backend& backend, const Shape& logits,
                         const Tensor<const int64_t>& labels,
                         const Tensor<const int64_t>& logit_lengths,
                         const Tensor<const int64_t>& label_lengths, int64_t blank) {
  RequireRank(logits, 4, "logits");
  const int64_t size = logits[0], frames = logits[1], columns = logits[2], words = logits[3];
  Require(columns > 0 && words > 0,
          "`logits` must be [batch, time, labels + 1, vocabulary] with at least one word, got ",
          logits, ".");
  Require(-words <= blank && blank < words, "`blank` must be from ", -words, " to ", words - 1,
          ", got ", blank, ".");
  RequireShape(labels.shape, {size, columns - 1}, "labels");
  RequireShape(logit_lengths.shape, {size}, "logit_lengths");
  RequireShape(label_lengths.shape, {size}, "label_lengths");
  if (blank < 0) blank += words;
  const RnntBatch batch{
      size, frames, columns, words, blank, labels.data, logit_lengths.data, label_lengths.data};
  if (const auto bad = backend.Find(RnntFaults{batch}, size * columns, IsRnntFault{})) {
    const auto [kind, value] = bad->value;
    Require(kind != RnntFault::kLogitLength, "`logit_lengths` must be from 0 to ", frames, ", got ",
            value, ".");
    Require(kind != RnntFault::kLabelLength, "`label_lengths` must be from 0 to ", columns - 1,
            ", got ", value, ".");
    Fail(Code::kInvalidArgument, "`labels` must be from 0 to ", words - 1, " and not the blank, ",
         blank, ", got ", value, " at [", bad->position / columns, ", ", bad->position % columns,
         "].");
  }
  return batch;
}

}  // namespace tfa
