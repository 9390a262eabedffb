"""Every difference between Keras 3 and tf_keras, and all that is private in either."""
