add_dependencies(${target} coredistools)
# A program that links the library needs the same sanitizers.
set(compiler ${CMAKE_C_COMPILER})
if(JITDIS_SANITIZE)
  string(APPEND compiler " -fsanitize=${JITDIS_SANITIZE}")
endif()
target_compile_definitions(${target} PRIVATE "COMPILER=\"${compiler}\""
  "EMULATOR=\"${emulator}\"")
