warpline_library(isa)
target_link_libraries(warpline_isa PUBLIC fmt::fmt PRIVATE Boost::headers)
