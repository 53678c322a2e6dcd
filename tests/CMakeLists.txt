pkg_check_modules(TESTING REQUIRED IMPORTED_TARGET cmocka jansson)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC support)
target_link_libraries(test_support PUBLIC jitdis_api PkgConfig::TESTING)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  BUILD_DIR="${PROJECT_BINARY_DIR}" LLVM_TOOLS_DIR="${LLVM_TOOLS_DIR}")
target_compile_options(test_support PUBLIC -Wall -Wextra -Wno-unused-parameter
  -Wno-missing-field-initializers)

# Each test_NAME.c is a program. One that needs more than the library says so in test_NAME.cmake.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${test_sources})
  cmake_path(GET source STEM target)
  string(REGEX REPLACE "^test_" "" name ${target})
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE test_support)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${name} COMMAND ${target})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
  cmake_path(REPLACE_EXTENSION source cmake)
  include(${source} OPTIONAL)
endforeach()
