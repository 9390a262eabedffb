"""The manual's table of contents. A page or notebook that is missing here fails the build."""

CONTENTS = {
    "Start": """
        docs/installing docs/tutorial docs/migration docs/troubleshooting CHANGELOG
    """,
    "Guides": """
        docs/activations
        docs/image docs/image_geometry docs/morphology docs/volumes
        docs/boxes docs/crop_and_resize docs/deformable_convolution
        docs/layers docs/native_layers docs/custom_layer
        docs/optimizers docs/losses docs/transducer docs/soft_dtw docs/metrics docs/callbacks
        docs/text docs/seq2seq
    """,
    "Notebooks": """
        docs/notebooks/image_ops
        docs/notebooks/learned_sampling
        docs/notebooks/boundary_loss
        docs/notebooks/triplet_embedding
        docs/notebooks/bilstm_crf
        docs/notebooks/seq2seq_attention
        docs/notebooks/fine_tune_saved_model
    """,
    "Running it": """
        docs/fallback docs/support docs/performance docs/determinism docs/distributed
        docs/deployment docs/stored_files
    """,
    "API reference": "reference/*",
    "Developing": """
        CONTRIBUTING docs/building docs/architecture docs/adding_an_op
    """,
}
