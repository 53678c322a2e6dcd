include(${PROJECT_SOURCE_DIR}/cmake/Plugin.cmake)

# Any JDK's headers serve for every JVM.
find_program(JITDIS_JAVAC javac)
if(JITDIS_JAVAC)
  file(REAL_PATH ${JITDIS_JAVAC} javac)
  cmake_path(SET beside_javac NORMALIZE ${javac}/../../include)
endif()
file(GLOB system_jdks /usr/lib/jvm/*/include)
find_path(JITDIS_JVMTI_INCLUDE_DIR jvmti.h HINTS $ENV{JAVA_HOME}/include ${beside_javac} ${system_jdks}
  DOC "The folder with a JDK's jvmti.h")
if(NOT JITDIS_JVMTI_INCLUDE_DIR)
  message(STATUS "No jvmti.h was found, so \"jitdis record\" will not capture the code of Java")
  return()
endif()

jitdis_add_plugin(jvmti FILE libjitdis-jvmti.so EXPORTS Agent_OnLoad Agent_OnAttach JVM_OnLoad
  SOURCES agent.c java_methods.c nmethod.c retired_entry.c vm_structs.c ../record/recorded.c)
target_include_directories(jvmti SYSTEM PRIVATE ${JITDIS_JVMTI_INCLUDE_DIR}
  ${JITDIS_JVMTI_INCLUDE_DIR}/linux)
target_link_libraries(jvmti PRIVATE recording_interface Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(jitdis PRIVATE RECORDING_HAS_AGENT)
add_dependencies(jitdis jvmti)
