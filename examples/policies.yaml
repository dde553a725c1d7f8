# A GPU that only the program built from policies.cpp can load.
extends: h100
name: h100_with_own_policies
core: {scheduler: youngest_first}
l1: {replacement: most_recent}
