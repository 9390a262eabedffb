site_name: TensorFlow Addons
strict: true
use_directory_urls: false
exclude_docs: |
  BUILD
  *.py
  __pycache__/
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
hooks: [tools/docs/site_hooks.py]

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, navigation.top]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - offline
  - mkdocs-jupyter:
      include: ["*.ipynb"]
      execute: !ENV [RUN_NOTEBOOKS, true]
      allow_errors: false
      cache: false
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: google
            extensions: [tools/docs/reference.py]
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_toc_entry: false
            show_source: false

nav:
  - index.md
  - Start: [installing.md, tutorial.md, migration.md, troubleshooting.md, CHANGELOG.md]
  - Guide:
      - activations.md
      - image.md
      - image_geometry.md
      - morphology.md
      - volumes.md
      - boxes.md
      - crop_and_resize.md
      - deformable_convolution.md
      - layers.md
      - native_layers.md
      - custom_layer.md
      - optimizers.md
      - losses.md
      - transducer.md
      - soft_dtw.md
      - metrics.md
      - callbacks.md
      - text.md
      - seq2seq.md
  - Notebooks:
      - notebooks/image_ops.ipynb
      - notebooks/learned_sampling.ipynb
      - notebooks/boundary_loss.ipynb
      - notebooks/triplet_embedding.ipynb
      - notebooks/bilstm_crf.ipynb
      - notebooks/seq2seq_attention.ipynb
      - notebooks/fine_tune_saved_model.ipynb
  - Running it:
      - fallback.md
      - support.md
      - performance.md
      - determinism.md
      - distributed.md
      - deployment.md
      - stored_files.md
  - Developing: [CONTRIBUTING.md, building.md, architecture.md, adding_an_op.md]
