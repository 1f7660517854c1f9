if(NOT TARGET hip-lang::device)
  add_library(hip-lang::device INTERFACE IMPORTED GLOBAL)
  set_target_properties(hip-lang::device PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "@ROOT@/include"
    INTERFACE_LINK_LIBRARIES "@ROOT@/lib/libamdhip64.so")
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
