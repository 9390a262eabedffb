"""The interfaces of decoders, and the loop that runs them."""

from tensorflow_addons.seq2seq._decoders import BaseDecoder, Decoder
from tensorflow_addons.seq2seq._dynamic_decode import dynamic_decode

__all__ = ["BaseDecoder", "Decoder", "dynamic_decode"]
