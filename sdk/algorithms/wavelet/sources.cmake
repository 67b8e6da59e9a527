add_unit(algorithms/wavelet arguments cascade convert denoise dwt filter_bank holes idwt inverse
  layout operations picture recipe shrinkage slabs statistics)
add_unit(algorithms/wavelet/cpu classic_haar strategy)
target_sources(weft_sdk PRIVATE algorithms/wavelet/cpu/vectors.cpp) # Highway includes it several times.
