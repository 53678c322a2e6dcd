add_dependencies(${target} coredistools)
