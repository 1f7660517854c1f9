# CMake may not have looked for CUDA yet, so ask nvcc for its release.
find_program(NVCC_PROGRAM NAMES ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX} nvcc PATHS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
execute_process(COMMAND ${NVCC_PROGRAM} --version OUTPUT_VARIABLE NVCC_RELEASE ERROR_QUIET)
string(REGEX REPLACE ".*release ([0-9.]+).*" "\\1" NVCC_RELEASE "${NVCC_RELEASE}")
