warpline_library(arch)
target_link_libraries(warpline_arch PUBLIC warpline_isa PkgConfig::SystemC Boost::headers)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # Masks are counted everywhere, and every x86-64 since 2009 has the instruction. Wider vectors are chosen at run time.
  target_compile_options(warpline_arch PRIVATE -march=x86-64-v2)
  # Skylake and its kin do not keep a jump that crosses such a boundary decoded.
  target_compile_options(warpline_arch PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wa$<COMMA>-mbranches-within-32B-boundaries>)
endif()
# Debian's SystemC is built as C++17, and checks that its users agree.
target_compile_definitions(warpline_arch PUBLIC SC_CPLUSPLUS=201703L)
# One translation unit: SystemC's headers are read once, calls between modules can be inlined, and the linker keeps the
# policies, which nothing refers to by name.
set_target_properties(warpline_arch PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
get_target_property(sources warpline_arch SOURCES)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP model)
# The fixed units are a second, so that they take nothing from the compiler's budget for inlining in the first.
list(FILTER sources INCLUDE REGEX "/arch/graphics/[^/]*$")
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP graphics)
target_compile_options(warpline_arch PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic -Wno-subobject-linkage>)
