"""The searches of a transducer, with an LSTM that says a word on about one frame in five."""

from tools.benchmarking.workload import (
    Contender,
    Size,
    Step,
    gaussian_noise,
    in_tensorflow,
    tf,
    tfa,
    workload,
)

_WORDS, _UNITS = 256, 128


def _add(name: str) -> None:
    @workload(name, headline=False)
    def contenders(size: Size) -> dict[str, Contender]:
        shape = batch, _, _ = size.shape((8, 150, _WORDS), (7, 141, _WORDS), grow=1)
        encodings = gaussian_noise(shape)
        encodings[:, :, -1] += 10
        encodings[:, ::5, -1] -= 10

        def prepare() -> Step:
            tf.keras.utils.set_random_seed(0)
            layers = tf.keras.layers
            embedding, cell = layers.Embedding(_WORDS, _UNITS), layers.LSTMCell(_UNITS)
            dense, search = layers.Dense(_WORDS), getattr(tfa.seq2seq, name)

            def decode(encodings: object) -> object:
                return search(
                    encodings,
                    None,
                    lambda tokens, state: cell(embedding(tokens), state),
                    lambda heard, said: 4 * heard + dense(said),
                    [tf.zeros([batch, _UNITS])] * 2,
                    max_symbols_per_frame=1,
                ).labels

            return in_tensorflow(decode, encodings)()

        return {"addons": prepare}


_add("rnnt_greedy_search")
_add("rnnt_beam_search")
