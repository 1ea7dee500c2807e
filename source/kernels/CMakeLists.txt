spvfold_add_layer(kernels SOURCES path.cpp table.cpp)
target_link_libraries(spvfold_kernels PRIVATE hwy::hwy)
