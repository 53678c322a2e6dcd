# A toolchain file for Debian's cross compilers. packaging/fetch-root makes the target's root.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES JITDIS_TARGET_CPU JITDIS_TARGET_ROOT)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ${JITDIS_TARGET_CPU})
set(triple ${JITDIS_TARGET_CPU}-linux-gnu)
set(CMAKE_C_COMPILER ${triple}-gcc)
set(CMAKE_SYSROOT ${JITDIS_TARGET_ROOT})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${JITDIS_TARGET_ROOT})
set(ENV{PKG_CONFIG_LIBDIR}
  ${JITDIS_TARGET_ROOT}/usr/lib/${triple}/pkgconfig:${JITDIS_TARGET_ROOT}/usr/share/pkgconfig)

set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${JITDIS_TARGET_CPU}-static -L ${JITDIS_TARGET_ROOT})
if(JITDIS_TARGET_CPU STREQUAL aarch64)
  # QEMU's default CPU signs pointers and has SVE, which are slow to emulate.
  list(APPEND CMAKE_CROSSCOMPILING_EMULATOR -cpu neoverse-n1)
endif()
