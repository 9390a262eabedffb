"""Which implementation of an op runs, its library, its gradients, and TensorFlow's insides."""
