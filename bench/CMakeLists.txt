# Each bench_NAME.c is a program that prints its part of the table; "./dev bench" runs them all.
# One that needs more than the library says so in bench_NAME.cmake.
add_library(bench_support STATIC measure.c)
target_link_libraries(bench_support PUBLIC jitdis_api)
target_include_directories(bench_support SYSTEM PUBLIC ${LLVM_INCLUDE_DIR})
target_compile_options(bench_support PUBLIC ${JITDIS_WARNINGS})
target_compile_definitions(bench_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  BUILD_DIR="${PROJECT_BINARY_DIR}" LLVM_TOOLS_DIR="${LLVM_TOOLS_DIR}")

add_custom_target(benchmarks)
file(GLOB bench_sources CONFIGURE_DEPENDS bench_*.c)
foreach(source ${bench_sources})
  cmake_path(GET source STEM target)
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE bench_support)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(benchmarks ${target})
  include(${CMAKE_CURRENT_SOURCE_DIR}/${target}.cmake OPTIONAL)
endforeach()
