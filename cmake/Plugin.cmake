# A library for another program to load. It carries what it uses of the core, exports only the
# symbols named, and needs nothing at run time but the C library. Without LLVM_TARGETS it cannot
# decode.
#
#   include(${PROJECT_SOURCE_DIR}/cmake/Plugin.cmake)
#   jitdis_add_plugin(example FILE libexample.so SOURCES example.c EXPORTS start LLVM_TARGETS X86)
include_guard()

function(jitdis_add_plugin target)
  cmake_parse_arguments(PARSE_ARGV 1 plugin "" FILE "SOURCES;EXPORTS;LLVM_TARGETS")
  add_library(${target} SHARED ${plugin_SOURCES})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${plugin_FILE} PREFIX "" SUFFIX "")
  target_compile_options(${target} PRIVATE ${JITDIS_WARNINGS})

  # As files, since the targets would bring every LLVM target and the readers' libraries along.
  get_property(layers GLOBAL PROPERTY JITDIS_LAYERS)
  list(REVERSE layers)
  add_dependencies(${target} ${layers})
  foreach(layer ${layers})
    target_include_directories(${target} PRIVATE
      $<TARGET_PROPERTY:${layer},INTERFACE_INCLUDE_DIRECTORIES>)
    target_link_libraries(${target} PRIVATE $<TARGET_FILE:${layer}>)
  endforeach()

  if(plugin_LLVM_TARGETS)
    # Only these two depend on the list, and they take the place of the core's own.
    target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src/isa/isas.c
      ${PROJECT_SOURCE_DIR}/src/isa/llvm.c)
    jitdis_use_llvm(${target} ${plugin_LLVM_TARGETS})
    # Only code that the linker discards uses zlib and zstd, yet it would still record the need.
    # The C++ library goes inside, since a host may have loaded an older one.
    get_target_property(libraries ${target} LINK_LIBRARIES)
    list(REMOVE_ITEM libraries z zstd)
    list(TRANSFORM libraries REPLACE "^stdc\\+\\+$" "-l:libstdc++.a")
    set_target_properties(${target} PROPERTIES LINK_LIBRARIES "${libraries}")
    target_link_options(${target} PRIVATE -static-libgcc)
  else()
    # The runtimes' rules can use a decoder, but a plug-in that tries to make one fails to link.
    target_link_options(${target} PRIVATE LINKER:--defsym=LLVMDisasmInstruction=0)
  endif()

  set(exports ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: ${plugin_EXPORTS}; local: *; };\n")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${exports})
  target_link_options(${target} PRIVATE -Wl,--version-script=${exports} -Wl,-z,now)
  # Clang leaves a sanitizer's runtime to the program.
  if(NOT JITDIS_SANITIZE)
    target_link_options(${target} PRIVATE -Wl,-z,defs)
  endif()
endfunction()
