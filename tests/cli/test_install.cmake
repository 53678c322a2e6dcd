if(JITDIS_SANITIZE)
  target_compile_definitions(test_install PRIVATE SANITIZED)
endif()
