# Joins the report's HTML, CSS and JavaScript into one page, and writes that as a C array.
#
#   cmake -DSOURCE=folder -DDAGRE=folder-or-nothing -DVERSION=x.y -DOUTPUT=page.c -P ReportPage.cmake
cmake_minimum_required(VERSION 3.25)

function(join_files result)
  set(whole "")
  foreach(path ${ARGN})
    file(READ ${path} text)
    string(APPEND whole "${text}\n")
  endforeach()
  if(whole MATCHES "</[sS][cCtT]|<!--")
    message(FATAL_ERROR "\"${CMAKE_MATCH_0}\" cannot be embedded in a page; it is in one of ${ARGN}")
  endif()
  set(${result} "${whole}" PARENT_SCOPE)
endfunction()

file(GLOB style_files ${SOURCE}/*.css)
join_files(style ${style_files})

# The modules become one, so their top-level names must differ. Only main.js runs anything.
file(GLOB modules ${SOURCE}/*.js)
list(REMOVE_ITEM modules ${SOURCE}/main.js)
join_files(script ${modules} ${SOURCE}/main.js)
string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
string(REPLACE "\nexport " "\n" script "${script}")

set(library "")
if(DAGRE)
  join_files(licence ${DAGRE}/LICENSE)
  join_files(library ${DAGRE}/dist/dagre.min.js)
  string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" library "${library}")
  set(library "/* dagre, with graphlib: https://github.com/dagrejs/dagre\n\n${licence}*/\n${library}")
endif()

file(READ ${SOURCE}/page.html page)
string(REPLACE "@VERSION@" "${VERSION}" page "${page}")
string(REPLACE "<!-- embedded -->"
  "<style>\n${style}</style>\n<script>\n${library}</script>\n<script type=\"module\">\n${script}</script>"
  page "${page}")
# The records follow.
string(REGEX REPLACE " *</body>.*" "" page "${page}")

string(HEX "${page}" digits)
string(REGEX REPLACE "(................................)" "\\1\n" digits "${digits}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${digits}")
file(WRITE ${OUTPUT} "#include \"render/html/html.h\"

const unsigned char jd_page_start[] = {\n${bytes}};
const size_t jd_page_start_size = sizeof jd_page_start;
")
