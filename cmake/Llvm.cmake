# Finds the newest LLVM through llvm-config. LLVM's own CMake package needs a C++ compiler and the
# development files of libraries that the disassemblers never use.

set(llvm_config_names)
foreach(version RANGE 18 30)
  list(PREPEND llvm_config_names llvm-config-${version})
endforeach()
find_program(LLVM_CONFIG NAMES ${llvm_config_names} llvm-config)
if(NOT LLVM_CONFIG)
  message(FATAL_ERROR "llvm-config was not found. Install LLVM 18 or later (Debian: llvm-22-dev), "
    "or set LLVM_CONFIG to its path.")
endif()

function(llvm_config variable)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE output
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(output UNIX_COMMAND "${output}")
  set(${variable} ${output} PARENT_SCOPE)
endfunction()

llvm_config(LLVM_VERSION --version)
llvm_config(LLVM_INCLUDE_DIR --includedir)
# A cross build asks this machine's llvm-config, and takes the same files from the target's root.
string(PREPEND LLVM_INCLUDE_DIR "${JITDIS_TARGET_ROOT}")
llvm_config(LLVM_TOOLS_DIR --bindir)
if(LLVM_VERSION VERSION_LESS 18)
  message(FATAL_ERROR "${LLVM_CONFIG} is LLVM ${LLVM_VERSION}; jitdis needs 18 or later.")
endif()

# Makes `target` carry the disassemblers of the LLVM targets that follow, and nothing else of LLVM.
function(jitdis_use_llvm target)
  set(components)
  set(each_target "")
  foreach(name ${ARGN})
    string(TOLOWER ${name} lower)
    list(APPEND components ${lower}disassembler ${lower}desc)
    string(APPEND each_target "REGISTER_TARGET(${name})")
    target_compile_definitions(${target} PRIVATE JD_WITH_${name})
  endforeach()
  if(JITDIS_SHARED_LLVM)
    llvm_config(libraries --link-shared --libfiles ${components})
  else()
    llvm_config(libraries --link-static --libfiles ${components})
  endif()
  list(TRANSFORM libraries PREPEND "${JITDIS_TARGET_ROOT}")
  target_compile_definitions(${target} PRIVATE "JD_EACH_LLVM_TARGET=${each_target}"
    JD_VERSION="${PROJECT_VERSION}")
  target_include_directories(${target} SYSTEM PRIVATE ${LLVM_INCLUDE_DIR})
  target_link_libraries(${target} PRIVATE ${libraries} z zstd ${JITDIS_CXX_LIBRARY} m Threads::Threads)
endfunction()
