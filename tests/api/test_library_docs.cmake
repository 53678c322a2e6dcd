add_dependencies(test_library_docs jitdis_shared)
list(TRANSFORM JITDIS_SANITIZE PREPEND -fsanitize= OUTPUT_VARIABLE sanitize)
target_compile_definitions(test_library_docs PRIVATE SANITIZE="${sanitize}")
