# The HIP release, such as 6.4, and a test of it.
HIP_RELEASE := $(shell $(ROCM_PATH)/bin/hipconfig --version 2>/dev/null || hipconfig --version 2>/dev/null || \
  /opt/rocm/bin/hipconfig --version 2>/dev/null)
hip_at_least = $(shell printf '%s\n' $(1) '$(HIP_RELEASE)' | sort -CV && echo yes)
