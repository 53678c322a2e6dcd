# Each folder of src is a static library, jitdis_<folder>, that can include only the folders it uses:
# its include path is a folder of links, one for each of those.
#
#   jitdis_layer(read USES model)

function(jitdis_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" USES)
  set(folder ${PROJECT_SOURCE_DIR}/src/${name})
  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${folder} ${view}/${name} SYMBOLIC)
  list(TRANSFORM layer_USES PREPEND jitdis_)

  add_library(jitdis_${name} STATIC ${sources})
  target_include_directories(jitdis_${name} PUBLIC ${view} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(jitdis_${name} PUBLIC ${layer_USES})
  target_compile_options(jitdis_${name} PRIVATE ${JITDIS_WARNINGS})
  set_property(GLOBAL APPEND PROPERTY JITDIS_LAYERS jitdis_${name})
endfunction()
