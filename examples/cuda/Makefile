# `make` needs adcc, LLVM 22 and the CUDA toolkit. `make check` needs a GPU too.
ADCC ?= adcc
CUDA ?= /usr/local/cuda
GPU ?= sm_80
PTX ?= ptx78

all: kernels.cubin main

check: all
	./main

# libdevice is left out until adcc has run, so that its functions are still known by name.
kernels.ll: kernels.cu kernels.h
	clang-22 -O2 --cuda-path=$(CUDA) --cuda-device-only --cuda-gpu-arch=$(GPU) \
	    --cuda-feature=+$(PTX) -nogpulib -S -emit-llvm $< -o $@

gradients.ll: kernels.ll
	$(ADCC) $< -f stencil -f lookup -f nbody -o $@

kernels.ptx: gradients.ll
	clang-22 -O3 --target=nvptx64-nvidia-cuda -march=$(GPU) --cuda-feature=+$(PTX) \
	    -Xclang -mlink-builtin-bitcode -Xclang $(CUDA)/nvvm/libdevice/libdevice.10.bc -S $< -o $@

kernels.cubin: kernels.ptx
	$(CUDA)/bin/ptxas -arch=$(GPU) $< -o $@

main: main.cpp kernels.h
	$(CXX) -O2 -I$(CUDA)/include $< -L$(CUDA)/lib64/stubs -lcuda -lm -o $@

clean:
	rm -f kernels.ll gradients.ll kernels.ptx kernels.cubin main

.PHONY: all check clean
