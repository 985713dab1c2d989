# Keeps the derivatives of model.c in a file for version control, so that a review shows how a change
# affects them. `make accept` writes the file; `make` fails with a diff if it is out of date.
CC = clang-22
ADCC = adcc
CFLAGS = -O2 -fno-ident -fno-math-errno -fno-vectorize -fno-slp-vectorize -fno-unroll-loops
ADCCFLAGS = --emit gradient --derivatives-only

compare: model.bc
	$(ADCC) $(ADCCFLAGS) $< --expect model.golden.ll

accept: model.bc
	$(ADCC) $(ADCCFLAGS) $< -o model.golden.ll

%.bc: %.c
	$(CC) $(CFLAGS) -emit-llvm -c $< -o $@

.PHONY: compare accept
