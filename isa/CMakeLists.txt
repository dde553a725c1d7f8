warpline_library(isa)
target_link_libraries(warpline_isa PUBLIC fmt::fmt Threads::Threads PRIVATE Boost::headers)

# The loops over a warp's lanes must vectorise at any level of optimisation, and nothing reads floating-point flags.
target_compile_options(warpline_isa PRIVATE -fno-trapping-math $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
# A row that is copied by memcpy is stored in halves of a vector, and the next instruction's load has to wait for both.
target_compile_options(warpline_isa PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns>)

# Boost's disjoint sets do not compile after its adjacency list.
set_source_files_properties(lower/coalesce.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
