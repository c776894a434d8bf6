add_executable(cuda-budget-launcher main.cpp)
target_link_libraries(cuda-budget-launcher PRIVATE gate_layer quick_start)
