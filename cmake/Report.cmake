# The HTML report: its page is put together from src/render/html/page and embedded in the library.

set(JITDIS_DAGRE "" CACHE PATH
  "An unpacked @dagrejs/dagre, which lays out the report's graphs; by default, that in node_modules")
option(JITDIS_GRAPHS "Embed dagre; without it, HTML reports have no graphs" ON)
find_program(NODE node)
set(report ${PROJECT_BINARY_DIR}/report)

set(dagre ${JITDIS_DAGRE})
if(NOT dagre)
  set(dagre ${PROJECT_SOURCE_DIR}/node_modules/@dagrejs/dagre)
endif()
set(dagre_files ${dagre}/LICENSE ${dagre}/dist/dagre.min.js)
if(NOT JITDIS_GRAPHS)
  set(dagre "")
  set(dagre_files "")
elseif(NOT EXISTS ${dagre}/dist/dagre.min.js)
  message(FATAL_ERROR "The HTML report's graphs need dagre, which is not in ${dagre}. "
    "Run \"npm ci\", give its folder with -DJITDIS_DAGRE=DIR, "
    "or do without graphs with -DJITDIS_GRAPHS=OFF.")
endif()

set(page ${PROJECT_SOURCE_DIR}/src/render/html/page)
file(GLOB page_files CONFIGURE_DEPENDS ${page}/*)
add_custom_command(OUTPUT ${report}/page.c
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${page} -DDAGRE=${dagre} -DVERSION=${PROJECT_VERSION}
    -DOUTPUT=${report}/page.c -P ${CMAKE_CURRENT_LIST_DIR}/ReportPage.cmake
  DEPENDS ${page_files} ${dagre_files} ${CMAKE_CURRENT_LIST_DIR}/ReportPage.cmake VERBATIM)
target_sources(jitdis_render PRIVATE ${report}/page.c)
pkg_check_modules(PACKING REQUIRED IMPORTED_TARGET zlib)
target_link_libraries(jitdis_render PRIVATE PkgConfig::PACKING)

if(BUILD_TESTING AND NOT CMAKE_CROSSCOMPILING)
  foreach(browser chromium firefox)
    add_test(NAME report_${browser}
      COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/tests/render/page/browser.cjs ${browser})
    set_tests_properties(report_${browser} PROPERTIES TIMEOUT 900 ENVIRONMENT
      "JITDIS=${PROJECT_BINARY_DIR}/jitdis;NODE_PATH=${PROJECT_SOURCE_DIR}/node_modules")
  endforeach()
  add_test(NAME report_needs_dagre COMMAND ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} --fresh
    -B ${report}/without-dagre -G ${CMAKE_GENERATOR} -DJITDIS_DAGRE=${report}/nowhere -DBUILD_TESTING=OFF)
  set_tests_properties(report_needs_dagre PROPERTIES
    PASS_REGULAR_EXPRESSION "CMake Error.*graphs need dagre")
endif()
