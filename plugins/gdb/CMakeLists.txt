include(GNUInstallDirs)
configure_file(jitdis-gdb.py ${PROJECT_BINARY_DIR} COPYONLY)
install(FILES jitdis-gdb.py DESTINATION ${CMAKE_INSTALL_DATADIR}/jitdis COMPONENT runtime)
