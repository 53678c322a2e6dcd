target_link_libraries(test_hsdis PRIVATE hsdis_interface Threads::Threads ${CMAKE_DL_LIBS})
# So that the plug-in would find the test's own malloc and pthread_mutex_lock.
set_target_properties(test_hsdis PROPERTIES ENABLE_EXPORTS ON)
