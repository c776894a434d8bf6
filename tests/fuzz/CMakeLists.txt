add_executable(fuzzer main.cpp targets.cpp build_targets.cpp source_targets.cpp)
target_include_directories(fuzzer PRIVATE ..)
target_link_libraries(fuzzer PRIVATE inputs_layer)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer -static-libstdc++) # As the programs are.
