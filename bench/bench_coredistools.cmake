target_include_directories(bench_coredistools PRIVATE ${PROJECT_SOURCE_DIR}/plugins/coredistools)
target_link_libraries(bench_coredistools PRIVATE ${CMAKE_DL_LIBS})
