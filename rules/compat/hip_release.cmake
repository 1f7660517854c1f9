# CMake may not have looked for HIP yet, so ask hipconfig for its release.
find_program(HIPCONFIG_PROGRAM NAMES hipconfig HINTS ${ROCM_PATH} ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES bin)
execute_process(COMMAND ${HIPCONFIG_PROGRAM} --version OUTPUT_VARIABLE HIP_RELEASE ERROR_QUIET)
