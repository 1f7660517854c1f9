# The release of nvcc, as CUDA_VERSION numbers it: 12040 for 12.4.
NVCC_RELEASE := $(shell @NVCC@ --version 2>/dev/null | awk -F'[ .,]+' '/release/ {print $$5 * 1000 + $$6 * 10}')
