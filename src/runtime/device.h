/* What adcc and the functions of device.c agree on. */
#ifndef ADCC_RUNTIME_DEVICE_H
#define ADCC_RUNTIME_DEVICE_H

/* The instruction behind a shuffle. The last is AMDGPU's, and the others are NVPTX's. */
enum shuffle { SHUFFLE_INDEX, SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_XOR, SHUFFLE_PERMUTE };

/* What is known of the address of an adjoint on NVPTX. */
enum { ADDRESS_MAY_BE_LOCAL = 1 << 0, ADDRESS_LOOKS_UNIFORM = 1 << 1 };

#endif
