"""Sphinx's settings for the manual."""

import os

import tensorflow_addons as tfa

project = "TensorFlow Addons"
release = tfa.__version__
extensions = ["myst_nb", "sphinx.ext.viewcode", "sphinx_copybutton", "tools.docs.links"]

myst_enable_extensions = ["deflist"]
myst_heading_anchors = 4
highlight_language = "text"
smartquotes = False
python_maximum_signature_line_length = 60
toc_object_entries_show_parents = "hide"
copybutton_exclude = ".linenos, .gp, .go, .viewcode-back"

nb_execution_mode = "off" if os.environ.get("RUN_NOTEBOOKS") == "false" else "force"
nb_execution_in_temp = True
nb_execution_raise_on_error = True
nb_execution_timeout = 600
nb_output_stderr = "remove"

html_theme = "furo"
html_title = f"{project} {release}"
html_static_path = ["static"]
html_css_files = ["manual.css"]
html_show_copyright = False
# "View this page" then gives a notebook under its own name.
html_sourcelink_suffix = ""
