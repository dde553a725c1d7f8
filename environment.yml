# What a build needs from conda-forge, for a machine without Debian's packages or without root: see docs/install.md.
name: warpline
channels: [conda-forge, nodefaults]
variables: {WARPLINE_CONDA: "1"}  # tells scripts/setup to complete this environment, and to leave the system alone
dependencies:
  - gxx_linux-64=12
  - sysroot_linux-64=2.28  # the oldest C library that the result runs on
  - cmake=3.31
  - ninja
  - pkg-config
  - libboost-devel=1.85
  - fmt=9.1
  - yaml-cpp=0.8
  - nlohmann_json=3.11
  - zstd
  - lz4-c
  - elfutils
  - libpng
  - zlib
  - libtinyobjloader
  - opencl-headers
  - catch2=2.13
  - ocl-icd
  # For sources other than PTX.
  - clangxx=19
  - glslang
  - spirv-tools
  # For the scripts.
  - python>=3.11
  - curl
  - nodejs
  - patchelf
