# The library that a host program links.
file(GLOB sources CONFIGURE_DEPENDS *.cpp device/*.cpp graphics/*.cpp io/*.cpp sample/*.cpp source/*.cpp workload/*.cpp)
add_library(warpline_sim STATIC ${sources})
add_library(Warpline::sim ALIAS warpline_sim)
warpline_configure(warpline_sim)
set(yaml yaml-cpp::yaml-cpp)
if(NOT TARGET ${yaml})
  set(yaml yaml-cpp)  # its name before 0.8
endif()
target_link_libraries(warpline_sim PUBLIC warpline_arch warpline_isa nlohmann_json::nlohmann_json PRIVATE ${yaml}
                      PkgConfig::Pictures ${CMAKE_DL_LIBS})
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS WARPLINE_VERSION="${PROJECT_VERSION}")

file(GLOB presets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.yaml)
warpline_embed(warpline_sim preset_files ${presets})
file(GLOB preludes CONFIGURE_DEPENDS source/prelude/*.h)
warpline_embed(warpline_sim prelude_files ${preludes})

add_subdirectory(explain)
add_subdirectory(sweep)

# The commands, with their flags and reports.
file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(warpline_cli STATIC ${sources})
warpline_configure(warpline_cli)
target_link_libraries(warpline_cli PUBLIC warpline_sim PRIVATE warpline_sweep Boost::program_options)
# A plug-in finds the registries, and whatever else it calls, in the program that loads it.
target_link_options(warpline_cli INTERFACE LINKER:--export-dynamic)

add_executable(warpline cli/main.cpp)
warpline_configure(warpline)
target_link_libraries(warpline PRIVATE warpline_cli)
set_target_properties(warpline PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} ENABLE_EXPORTS ON
                      LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,warpline_arch,warpline_isa")

# This adds to the targets above.
add_subdirectory(cuda)
