# The HTML report: its page is put together from src/render/html/page and embedded in the library.

set(JITDIS_DAGRE "" CACHE PATH
  "An unpacked @dagrejs/dagre, which lays out the report's graphs; by default npm installs it")
option(JITDIS_GRAPHS "Embed dagre; without it, HTML reports have no graphs" ON)
option(JITDIS_NPM "Let npm install, in the build folder, what package-lock.json pins" ON)
find_program(NPM npm)
find_program(NODE node)
set(report ${PROJECT_BINARY_DIR}/report)
set(npm_files ${PROJECT_SOURCE_DIR}/package.json ${PROJECT_SOURCE_DIR}/package-lock.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${npm_files})

# The one optional package is the browser driver, which only the tests need.
function(jitdis_install_npm_packages)
  file(SHA256 ${PROJECT_SOURCE_DIR}/package-lock.json lock)
  set(stamp ${report}/node_modules/.installed-${lock}-${BUILD_TESTING})
  if(EXISTS ${stamp})
    return()
  endif()
  set(omit --omit=dev)
  if(NOT BUILD_TESTING)
    list(APPEND omit --omit=optional)
  endif()
  file(COPY ${npm_files} DESTINATION ${report})
  execute_process(
    COMMAND ${NPM} ci ${omit} --ignore-scripts --prefer-offline --no-audit --no-fund
      --no-update-notifier --fetch-retries=0
    WORKING_DIRECTORY ${report} TIMEOUT 120 RESULT_VARIABLE result OUTPUT_QUIET)
  if(result EQUAL 0)
    file(TOUCH ${stamp})
  endif()
endfunction()

if(JITDIS_NPM AND NPM AND (BUILD_TESTING OR (JITDIS_GRAPHS AND NOT JITDIS_DAGRE)))
  jitdis_install_npm_packages()
endif()
set(dagre ${JITDIS_DAGRE})
if(NOT dagre)
  set(dagre ${report}/node_modules/@dagrejs/dagre)
endif()
set(dagre_files ${dagre}/LICENSE ${dagre}/dist/dagre.min.js)
if(NOT JITDIS_GRAPHS)
  set(dagre "")
  set(dagre_files "")
elseif(NOT EXISTS ${dagre}/dist/dagre.min.js)
  message(FATAL_ERROR "The HTML report's graphs need dagre, which is not in ${dagre}. "
    "Let npm install it, give its folder with -DJITDIS_DAGRE=DIR, "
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

if(BUILD_TESTING)
  foreach(browser chromium firefox)
    add_test(NAME report_${browser}
      COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/tests/render/page/browser.cjs ${browser})
    set_tests_properties(report_${browser} PROPERTIES TIMEOUT 900 ENVIRONMENT
      "JITDIS=${PROJECT_BINARY_DIR}/jitdis;NODE_PATH=${report}/node_modules")
  endforeach()
  add_test(NAME report_needs_dagre COMMAND ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} --fresh
    -B ${report}/without-dagre -G ${CMAKE_GENERATOR} -DJITDIS_NPM=OFF -DBUILD_TESTING=OFF)
  set_tests_properties(report_needs_dagre PROPERTIES
    PASS_REGULAR_EXPRESSION "CMake Error.*graphs need dagre")
endif()
