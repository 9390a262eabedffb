"""Private: dispatch, private TensorFlow and Keras names, and how the two Kerases differ."""
