"""Runs the built op libraries on a GPU, without TensorFlow."""
