add_dependencies(test_library_docs jitdis_shared)
target_compile_definitions(test_library_docs PRIVATE
  SANITIZE="$<$<BOOL:${JITDIS_SANITIZE}>:-fsanitize=${JITDIS_SANITIZE}>")
