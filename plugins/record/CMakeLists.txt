add_library(recording_interface INTERFACE)
target_include_directories(recording_interface INTERFACE include ${PROJECT_BINARY_DIR}/layers/capture)

# It goes into every process of a recorded command, so it has nothing of the core, and no sanitizer.
add_library(record_preload SHARED code_memory.c environment.c runtime_files.c recorded.c
  v8_isolate.c)
set_target_properties(record_preload PROPERTIES OUTPUT_NAME jitdis-record)
target_compile_options(record_preload PRIVATE ${JITDIS_WARNINGS} -fno-sanitize=all
  -fno-delete-null-pointer-checks)
target_link_options(record_preload PRIVATE -fno-sanitize=all)
target_link_libraries(record_preload PRIVATE recording_interface ${CMAKE_DL_LIBS})
add_dependencies(jitdis record_preload)
