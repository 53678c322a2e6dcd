if(emulator)
  target_compile_definitions(${target} PRIVATE "EMULATOR=\"${emulator}\""
    TARGET_ROOT="${JITDIS_TARGET_ROOT}")
endif()
