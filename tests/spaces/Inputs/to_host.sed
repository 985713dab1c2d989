# Makes device IR into IR for the host, where emulator.c defines the intrinsics.
/^target /d
s/ \(ptx\|amdgpu\)_kernel / /
s/@llvm\.\(nvvm\|amdgcn\)\./@emulated./g
s/, addrspace(5)//
s/ addrspace([1-5])//g
s/addrspacecast/bitcast/g
s/ syncscope("[a-z-]*")//
s/ immarg//g
s/"target-\(cpu\|features\)"="[^"]*"//g
# The emulated intrinsics have state, and ThreadSanitizer is to watch every access.
/^attributes/s/ \(memory([^)]*)\|speculatable\|nosync\)//g
/^attributes/s/= {/= { sanitize_thread/
