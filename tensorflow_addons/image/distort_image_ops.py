"""Changes of hue, saturation and value in the YIQ colour space."""

from tensorflow_addons.image._color.hsv_in_yiq_op import adjust_hsv_in_yiq, random_hsv_in_yiq

__all__ = ["adjust_hsv_in_yiq", "random_hsv_in_yiq"]
