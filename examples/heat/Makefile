# `make && mpiexec.openmpi -n 2 ./heat`. For MPICH: make MPI=mpich.
MPI = ompi-c
ADCC = adcc

heat: grad.ll
	clang-22 -O3 -fopenmp $< $$(pkg-config --libs $(MPI)) -lm -o $@

grad.ll: in.ll
	$(ADCC) $< -o $@

in.ll: heat.c
	clang-22 -O2 -fopenmp -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -fno-math-errno \
	    $(CPPFLAGS) $$(pkg-config --cflags $(MPI)) -S -emit-llvm $< -o $@
