/* The compiler walks graphs of small objects, LLVM's and its own. On a long input a quarter of its
 * time would go to page faults and to misses in the TLB, which huge pages avoid. */
#ifndef ADCC_DRIVER_HEAP_H
#define ADCC_DRIVER_HEAP_H

/* To be called before any thread starts. Does nothing where malloc or the kernel cannot oblige. */
void heap_prefer_huge_pages(void);

#endif
