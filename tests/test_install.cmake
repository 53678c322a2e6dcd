target_compile_definitions(test_install PRIVATE $<$<BOOL:${JITDIS_SANITIZE}>:SANITIZED>)
