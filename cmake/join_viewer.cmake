# Joins viewer/ into the part of a page that follows its title. The modules become one script, so
# their top-level names must differ.
cmake_minimum_required(VERSION 3.18)
# The modules at the top define the constants that those in folders use.
file(GLOB modules ${VIEWER}/*.js)
file(GLOB inner_modules ${VIEWER}/*/*.js)
list(REMOVE_ITEM modules ${VIEWER}/main.js)
foreach(module IN LISTS modules inner_modules ITEMS ${VIEWER}/main.js)
    file(READ ${module} text)
    string(REGEX REPLACE "\nimport [^;]*;" "" text "\n${text}")
    string(REPLACE "\nexport " "\n" text "${text}")
    string(APPEND SCRIPT "${text}")
endforeach()
file(READ ${VIEWER}/style.css STYLE)
file(READ ${VIEWER}/page.html.in page)
string(REPLACE "@STYLE@" "${STYLE}" page "${page}")
string(REPLACE "@SCRIPT@" "${SCRIPT}" page "${page}")
file(WRITE ${OUTPUT} "${page}")
