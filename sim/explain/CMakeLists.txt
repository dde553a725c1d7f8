find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp REQUIRED DOC "Kainjow's Mustache (libkainjow-mustache-dev)")
find_file(CHART_JS chart.min.js PATH_SUFFIXES share/javascript/chart.js REQUIRED DOC "Chart.js 3 (libjs-chart.js)")

warpline_library(explain)
target_link_libraries(warpline_explain PUBLIC warpline_sim)
target_include_directories(warpline_explain SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})

file(GLOB page_files CONFIGURE_DEPENDS page/*.html page/*.css page/*.js step/*.html step/*.css step/*.js)
warpline_embed(warpline_explain page_files ${page_files} ${CHART_JS})
