find_package(Java 11 QUIET COMPONENTS Development)
if(NOT Java_FOUND)
  message(STATUS "No JDK was found, so jitdis-hcfdis.jar is not built")
  return()
endif()

include(GNUInstallDirs)
include(UseJava)
set(CMAKE_JAVA_COMPILE_FLAGS --release 11 -Xlint:all $<$<BOOL:${JITDIS_STRICT}>:-Werror>)
add_jar(jitdis-hcfdis HexCodeFileDis.java OUTPUT_DIR ${PROJECT_BINARY_DIR})
install(FILES ${PROJECT_BINARY_DIR}/jitdis-hcfdis.jar DESTINATION ${CMAKE_INSTALL_DATADIR}/jitdis
  COMPONENT runtime)
