"""What calls mean in a model of format 1 or 2, which must go on predicting as it was trained to.

Importing these modules registers them. No other call comes here.
"""

from tensorflow_addons.image._stored_calls import booleans, color, masks  # noqa: F401
