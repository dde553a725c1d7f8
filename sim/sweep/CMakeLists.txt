warpline_library(sweep)
target_link_libraries(warpline_sweep PUBLIC warpline_explain)
warpline_embed(warpline_sweep sweep_page_files results.html speedups.js plots.js)
