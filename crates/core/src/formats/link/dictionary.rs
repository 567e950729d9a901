//! DEFLATE's preset dictionary: what links usually hold, the most usual last.

/// Frozen: to change one byte is to break every link. `\xff` ends a text, as it does in a link.
pub const DICTIONARY: &[u8] = b"\
    accumulator_activation_address_aligned_allocation_amplitude_argmax_atomic_average_axis_\
    backend_barrier_bitmap_boundary_broadcast_bucket_bytes_candidate_capacity_causal_center_\
    checksum_chunk_cluster_coefficient_color_compact_complex_component_compress_compute_\
    condition_constant_context_control_convert_convolution_coordinates_counter_current_\
    decode_delta_density_descriptor_destination_device_diagonal_dimension_direction_dispatch_\
    distance_distribution_dropout_dynamic_edges_embedding_enable_encode_energy_error_expert_\
    exponent_extent_factor_feature_field_first_force_format_frame_frequency_function_gather_\
    general_generate_global_gradient_graph_handle_hidden_histogram_horizontal_identity_image_\
    initial_inner_instance_intermediate_interpolate_inverse_iteration_label_lambda_launch_\
    layout_leading_learning_left_level_limit_linear_local_logits_lookup_lower_magnitude_\
    material_maximum_mean_memory_merge_minimum_momentum_multiply_neighbor_normalized_number_of_\
    operand_operation_option_order_origin_outer_packed_paged_parallel_partial_particle_\
    partition_pattern_permutation_persistent_pipeline_pixel_pointer_points_pooling_position_\
    precision_prefix_pressure_previous_primary_probability_process_product_projection_random_\
    range_ratio_reduction_reference_region_residual_resolution_reverse_right_rotary_running_\
    sample_scalar_scaling_scatter_second_segment_select_sequence_shape_shared_shift_signal_\
    simulation_slice_solver_sparse_spatial_split_stage_static_status_stencil_storage_stream_\
    structure_surface_target_temperature_temporary_texture_thread_threshold_tolerance_\
    transform_triangle_update_upper_variance_velocity_vertex_vertical_volume_window_with_\
    workgroup_zero_point_\
    __omp_offloading_.intern.__amd_rocclr_triton_attention_forward_backward_softmax_layer_norm_\
    quantize_transpose_reduce_scan_sort_gemm_matmul_conv_fused_elementwise_vectorized_\
    Cijk_Ailk_Bljk_Cijk_Alik_Bjlk_\
    image2d_t\xffimage3d_t\xffsampler_t\xffuchar*\xffushort\xffulong*\xffuint*\xfffloat4*\xff\
    half*\xffsize_t\xffuint32_t\xffuint64_t\xffint32_t\xffint64_t\xffvoid*\xff\
    std::complex<double>std::tuple<std::pair<std::array<std::integral_constant<bool, false>, true>\
    thrust::device_ptr<rocprim::detail::default_config, hipcub::at::native::c10::BFloat16\
    (anonymous namespace)::{lambda(Eigen::Tensor HIP_vector_type<__hip_bfloat16 __half _Float16\
    St17integral_constantIbLb0EESt5tupleIJ15HIP_vector_typeI14__hip_bfloat166__half\
    _ZN2at6native12_GLOBAL__N_1_ZN6thrust_ZN7rocprim6detail14default_configiterator\
    ELi256ELi128ELi64ELb1ELb0EEEvPKT_PT0_T1_S1_S2_S3_PKfPf_kernelI\
    query\xffkey\xffvalue\xffmask\xffbias\xffweights\xffscale\xffalpha\xffbeta\xffgamma\xff\
    epsilon\xffseed\xffflags\xffparams\xffconfig\xffworkspace\xffscratch\xffresult\xffmatrix\xff\
    vector\xfftensor\xffsource\xffdestination\xffindices\xffindex\xfflength\xffwidth\xffheight\xff\
    depth\xffchannels\xffrows\xffcols\xffcolumns\xffpitch\xffpadding\xffdilation\xfffilter\xff\
    num_heads\xffhead_dim\xffseq_len\xffnum_tokens\xffnum_elements\xffbatch_size\xffblock_size\xff\
    group_count\xfftile_start\xfftotal_\xffmax_\xffmin_\xfftable\xffcache\xffstate\xffdata\xff\
    argument\xffparameter\xffbuffer\xffoffset\xffstride_\xffsrc\xffdst\xffinput_ptr\xffoutput\xff\
    unsigned char*\xffunsigned short\xffunsigned long long\xffunsigned int\xffbool\xff\
    double const*\xffdouble*\xffint const*\xffint*\xfffloat const*\xfffloat*\xfffloat\xffint\xff\
    gfx803\xffgfx900\xffgfx906\xffgfx908\xffgfx1030\xffgfx1100\xffgfx1201\xffgfx950\xff\
    gfx90a:sramecc+:xnack-\xffgfx942\xff_Z\
    \x03global\xff\x14\x03global\xff\x14\x1e\x1f\x20\x14\x14\x14\x14\
    \x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x00\x10\x1e\x1f\x20\x21\x00\x08\x23\x24\x25\x26\x27\
    \x00\x50\x2b";

#[test]
fn the_dictionary_is_the_one_that_links_were_made_with() {
    assert_eq!((DICTIONARY.len(), crc32fast::hash(DICTIONARY)), (3209, 0xea027ba5));
}
