"""Functions of volumes that run the kernels for images, on the slices and then across them."""
