add_dependencies(${target} jitdis_shared)
