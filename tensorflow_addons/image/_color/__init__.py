"""Changes of colour and contrast."""
