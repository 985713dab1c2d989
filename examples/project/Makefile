# Each source becomes bitcode. adcc makes an object file from a source's bitcode, linked with that of
# the files which define what it differentiates.
CC = clang-22
ADCC = adcc
CFLAGS = -O2 -g -fno-math-errno -fno-vectorize -fno-slp-vectorize -fno-unroll-loops

forces: forces.o
	$(CC) $^ -lm -o $@

forces.o: row.bc spring.bc

%.bc: %.c
	$(CC) $(CPPFLAGS) $(CFLAGS) -MD -MP -MF $@.d -emit-llvm -c $< -o $@

%.o: %.bc
	$(ADCC) --markers-only -MD -MP $^ -o $@

clean:
	$(RM) forces *.bc *.o *.d

# Without this, make would rather compile a .c file straight to a .o file.
%.o: %.c
.SECONDARY:
.PHONY: clean
-include $(wildcard *.d)
