"""Stored models name a function `<subpackage>.<name>`, so no move may change either part."""

from tensorflow_addons._runtime.keras import symbolic

RELEASED = {
    "activations": """
        gelu hardshrink lisht mish rrelu snake softshrink sparsemax tanhshrink
    """,
    "image": """
        closing dilation erosion opening
        adjust_hsv_in_yiq angles_to_projective_transforms blend compose_transforms
        gaussian_filter3d largest_component remove_small_components resize_volumes
        connected_components crop_and_resize cutout dense_image_warp equalize
        euclidean_dist_transform flat_transforms_to_matrices from_4D_image gaussian_filter2d
        interpolate_bilinear interpolate_spline matrices_to_flat_transforms mean_filter2d
        median_filter2d random_cutout random_hsv_in_yiq resampler rotate sharpness shear_x
        shear_y sparse_image_warp to_4D_image transform translate translate_xy
        translations_to_projective_transforms unwrap wrap affine_grid grid_sample clahe
        roi_align rotated_iou rotated_non_max_suppression transform_points
        deform_conv2d
    """,
    "losses": """
        _weighted_kappa_loss angular_distance contrastive_loss giou_loss lifted_struct_loss
        npairs_loss npairs_multilabel_loss pairwise_distance pinball_loss
        sigmoid_focal_crossentropy sparsemax_loss sparsemax_loss_from_logits triplet_hard_loss
        triplet_semihard_loss linear_sum_assignment rnnt_loss soft_dtw
    """,
    "metrics": """
        hamming_distance hamming_loss_fn
    """,
    "migrate": """
        tensorflow_op
    """,
    "seq2seq": """
        attention_values cumprod_by_logarithms gather_tree gather_tree_from_array hardmax
        monotonic_attention repeat_rows sequence_loss
    """,
    "text": """
        crf_binary_score crf_constrained_decode crf_decode crf_decode_backward
        crf_decode_forward crf_filtered_inputs crf_forward crf_log_likelihood crf_log_norm
        crf_multitag_sequence_score crf_sequence_score crf_unary_score parse_time
        skip_gram_sample skip_gram_sample_with_text_vocab crf_decode_top_k crf_marginals
    """,
}


def test_every_released_key_still_names_its_function():
    for area, names in RELEASED.items():
        for name in names.split():
            config = {"function": f"{area}.{name}", "arguments": []}
            function = symbolic.FunctionCall.from_config(config)._call.func
            assert function.__name__ == name


def test_every_key_is_pinned():
    pinned = {f"{area}.{name}" for area, names in RELEASED.items() for name in names.split()}
    assert set(symbolic._FUNCTIONS) == pinned
