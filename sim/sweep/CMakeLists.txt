file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(warpline_cli PRIVATE ${sources})
warpline_embed(warpline_cli sweep_page_files results.html plots.js)
