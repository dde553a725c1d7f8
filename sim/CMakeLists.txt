# The library that a host program links.
file(GLOB sources CONFIGURE_DEPENDS *.cpp device/*.cpp io/*.cpp source/*.cpp workload/*.cpp)
add_library(warpline_sim STATIC ${sources})
add_library(Warpline::sim ALIAS warpline_sim)
warpline_configure(warpline_sim)
target_link_libraries(warpline_sim PUBLIC warpline_arch warpline_isa nlohmann_json::nlohmann_json PRIVATE yaml-cpp)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS WARPLINE_VERSION="${PROJECT_VERSION}")

file(GLOB presets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.yaml)
warpline_embed(warpline_sim preset_files ${presets})
file(GLOB preludes CONFIGURE_DEPENDS source/prelude/*.h)
warpline_embed(warpline_sim prelude_files ${preludes})

# The commands, with their flags and reports.
file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(warpline_cli STATIC ${sources})
warpline_configure(warpline_cli)
target_link_libraries(warpline_cli PUBLIC warpline_sim PRIVATE Boost::program_options)

add_executable(warpline cli/main.cpp)
warpline_configure(warpline)
target_link_libraries(warpline PRIVATE warpline_cli)
set_target_properties(warpline PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# These add to the targets above.
add_subdirectory(explain)
add_subdirectory(sweep)
add_subdirectory(cuda)
