warpline_library(arch)
target_link_libraries(warpline_arch PUBLIC warpline_isa PkgConfig::SystemC Threads::Threads)
# Debian's SystemC is built as C++17, and checks that its users agree.
target_compile_definitions(warpline_arch PUBLIC SC_CPLUSPLUS=201703L)
