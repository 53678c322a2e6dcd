include(${PROJECT_SOURCE_DIR}/cmake/Plugin.cmake)

# Processor and pointer size; HotSpot's name, ours, LLVM's target, and the name in the "mach" event.
set(hosts
  "^(x86_64|amd64)/8      amd64       X86_64      X86       i386:x86-64"
  "^(x86_64|i.86)/4       i386        X86         X86       i386"
  "^(aarch64|arm64)/8     aarch64     AARCH64     AArch64   aarch64"
  "^(aarch64|arm.*)/4     arm         ARM         ARM       arm"
  "^ppc64le/8             ppc64le     PPC64LE     PowerPC   powerpc:common64"
  "^riscv64/8             riscv64     RISCV64     RISCV     riscv:rv64"
  "^loongarch64/8         loongarch64 LOONGARCH64 LoongArch Loongarch64"
  ".                      unknown     UNKNOWN     none      unknown")
foreach(row ${hosts})
  string(REGEX REPLACE " +" ";" row ${row})
  list(POP_FRONT row pattern name arch llvm_target mach)
  if("${CMAKE_SYSTEM_PROCESSOR}/${CMAKE_SIZEOF_VOID_P}" MATCHES ${pattern})
    break()
  endif()
endforeach()

# For whoever calls a plug-in: the command, tests and benchmarks.
add_library(hsdis_interface INTERFACE)
target_include_directories(hsdis_interface INTERFACE include)
target_compile_definitions(hsdis_interface INTERFACE HSDIS_FILE="hsdis-${name}.so"
  HSDIS_ARCH=JITDIS_ARCH_${arch} HSDIS_MACH="${mach}")
target_link_libraries(jitdis PRIVATE hsdis_interface ${CMAKE_DL_LIBS})
if(name STREQUAL unknown)
  message(STATUS "No hsdis plug-in is built for ${CMAKE_SYSTEM_PROCESSOR}")
  return()
endif()

jitdis_add_plugin(hsdis FILE hsdis-${name}.so SOURCES hsdis.c host.c lines.c memory.c workspace.c
  EXPORTS decode_instructions decode_instructions_virtual LLVM_TARGETS ${llvm_target})
# Constructors run in link order, and ours needs LLVM's to have run.
add_library(hsdis_on_load STATIC on_load.c)
target_compile_options(hsdis_on_load PRIVATE ${JITDIS_WARNINGS})
target_link_libraries(hsdis PRIVATE hsdis_interface $<LINK_LIBRARY:WHOLE_ARCHIVE,hsdis_on_load>)
# See memory.c. The workspaces are never given back, so the library stays too.
target_link_options(hsdis PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=free,-z,nodelete)
add_dependencies(jitdis hsdis)
