add_executable(cuda-budget-launcher main.cpp)
target_link_libraries(cuda-budget-launcher PRIVATE gate_layer quick_start)
target_precompile_headers(cuda-budget-launcher REUSE_FROM support_layer)
