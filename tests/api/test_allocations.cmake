# A copy of our objects whose allocations go to the test. Those of LLVM and other libraries do not.
get_property(layers GLOBAL PROPERTY JITDIS_LAYERS)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
set(renames malloc calloc realloc reallocarray asprintf free mmap munmap)
list(TRANSFORM renames REPLACE ".+" "--redefine-sym=\\0=our_\\0")
add_custom_command(OUTPUT failing.o
  COMMAND ${CMAKE_LINKER} -r -o failing.o ${objects}
  COMMAND ${CMAKE_OBJCOPY} ${renames} failing.o
  DEPENDS ${layers} COMMAND_EXPAND_LISTS VERBATIM)
target_sources(test_allocations PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/failing.o)
