# `make` builds for the CPU, and `make CUDA=1` for the GPU.
ifdef CUDA
CUDA_HOME ?= /usr/local/cuda
CPPFLAGS += -DUSE_CUDA -I$(CUDA_HOME)/include
LDLIBS += -L$(CUDA_HOME)/lib64 -lcudart -lcuda -lstdc++
heat: diffuse.o
endif

heat: main.o

%.o: %.cu
	$(CUDA_HOME)/bin/nvcc -c $< -o $@

heat:
	$(CC) $^ $(LDLIBS) -o $@
