; Where each of Julia's objects is stored, and what the tape keeps of pointers into them.
; RUN: %adcc %s -w --emit gradient -f merged -f escapes -f carried -f mixed -f lent -f boxed \
; RUN:   --dump prepare | FileCheck %s --check-prefix PREPARED
; RUN: %adcc %s -O0 --emit gradient -f merged --derivatives-only | FileCheck %s --check-prefix STACK \
; RUN:   --implicit-check-not gc_alloc_obj --implicit-check-not 'addrspace(1'
; RUN: %adcc %s -O0 --emit gradient -f carried -f walk -f preserved --derivatives-only -o %t.ll
; RUN: FileCheck %s --check-prefix HEAP < %t.ll
; RUN: not grep -E 'store ptr addrspace\(1[123]\)|ptrtoint ptr addrspace|token' %t.ll

target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128-ni:10:11:12:13"
target triple = "x86_64-pc-linux-gnu"

declare ptr @julia.get_pgcstack()
declare noalias ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10))
declare void @julia.write_barrier(ptr addrspace(10), ...)
declare ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10), ptr) memory(none)
declare token @llvm.julia.gc_preserve_begin(...)
declare void @llvm.julia.gc_preserve_end(token)
declare void @inspect(ptr addrspace(10)) memory(none)
declare void @llvm.memcpy.p11.p0.i64(ptr addrspace(11), ptr, i64, i1)

; Both objects move, with their phi and the copy into them.
; PREPARED-LABEL: prepare of merged
; PREPARED-NOT: addrspace
; PREPARED: alloca [16 x i8]
; PREPARED-NOT: addrspace
; PREPARED: {{^}}}
; The shadows are on the stack too, and the slot that keeps a merged pointer holds a plain pointer.
; STACK-LABEL: define internal {{.*}} @merged.gradient.
; STACK-COUNT-4: alloca [16 x i8]
; STACK: select i1 {{.*}}, ptr
; STACK-NEXT: [[SHADOW:%.*]] = select i1 {{.*}}, ptr
; STACK-NEXT: store ptr [[SHADOW]], ptr
; STACK: [[RESTORED:%.*]] = load ptr, ptr
; STACK-NEXT: load double, ptr [[RESTORED]]
define double @merged(ptr %x, i64 %n) {
entry:
  %task = call ptr @julia.get_pgcstack()
  %left = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 16, ptr addrspace(10) null), !enzyme_fromstack !{i64 8}
  %right = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 16, ptr addrspace(10) null), !enzyme_fromstack !{i64 8}
  %l = addrspacecast ptr addrspace(10) %left to ptr addrspace(11)
  %r = addrspacecast ptr addrspace(10) %right to ptr addrspace(11)
  call void @llvm.memcpy.p11.p0.i64(ptr addrspace(11) %l, ptr %x, i64 16, i1 false)
  call void @llvm.memcpy.p11.p0.i64(ptr addrspace(11) %r, ptr %x, i64 16, i1 false)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %current = phi ptr addrspace(11) [ %l, %entry ], [ %other, %loop ]
  %bit = and i64 %i, 1
  %field = getelementptr double, ptr addrspace(11) %current, i64 %bit
  %v = load double, ptr addrspace(11) %field
  %square = fmul double %v, %v
  %large = fcmp ogt double %square, 1.0
  %other = select i1 %large, ptr addrspace(11) %l, ptr addrspace(11) %r
  store double %square, ptr addrspace(11) %other
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret double %square
}

; PREPARED-LABEL: prepare of escapes
; PREPARED: call {{.*}}@julia.gc_alloc_obj
define double @escapes(ptr addrspace(10) %holder, double %x) {
  %task = call ptr @julia.get_pgcstack()
  %box = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) null)
  store double %x, ptr addrspace(10) %box
  store ptr addrspace(10) %box, ptr addrspace(10) %holder
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %holder, ptr addrspace(10) %box)
  ret double %x
}

; The object of one iteration is read after the next has been made, so one slot would not do.
; PREPARED-LABEL: prepare of carried
; PREPARED: call {{.*}}@julia.gc_alloc_obj
; The shadow is made first, and rooted before the primal's allocation can collect.
; HEAP-LABEL: define internal {{.*}} @carried.gradient.
; HEAP: call void @adcc_gc_open(
; HEAP: [[SHADOW:%.*]] = call ptr addrspace(10) @julia.gc_alloc_obj
; HEAP: call void @adcc_gc_root(ptr {{.*}}, ptr addrspace(10) [[SHADOW]])
; HEAP: call void @llvm.memset
; HEAP: call ptr addrspace(10) @julia.gc_alloc_obj
define double @carried(double %x, i64 %n) {
entry:
  %task = call ptr @julia.get_pgcstack()
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %old = phi ptr addrspace(10) [ null, %entry ], [ %new, %join ]
  %new = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 16, ptr addrspace(10) null), !enzyme_fromstack !{i64 8}
  store double %x, ptr addrspace(10) %new
  %first = icmp eq i64 %i, 0
  br i1 %first, label %join, label %later
later:
  %v = load double, ptr addrspace(10) %old
  %product = fmul double %v, %x
  store double %product, ptr addrspace(10) %new
  br label %join
join:
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  %result = load double, ptr addrspace(10) %new
  ret double %result
}

; An object that merges with the caller's stays on the heap.
; PREPARED-LABEL: prepare of mixed
; PREPARED: call {{.*}}@julia.gc_alloc_obj
define double @mixed(ptr addrspace(10) %given, double %x, i1 %which) {
  %task = call ptr @julia.get_pgcstack()
  %own = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) null), !enzyme_fromstack !{i64 8}
  store double %x, ptr addrspace(10) %own
  %either = select i1 %which, ptr addrspace(10) %own, ptr addrspace(10) %given
  %v = load double, ptr addrspace(10) %either
  ret double %v
}

; So does one that a callee takes as a tracked pointer.
; PREPARED-LABEL: prepare of lent
; PREPARED: call {{.*}}@julia.gc_alloc_obj
define double @lent(double %x) {
  %task = call ptr @julia.get_pgcstack()
  %own = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) null), !enzyme_fromstack !{i64 8}
  call void @inspect(ptr addrspace(10) %own)
  ret double %x
}

; A box that does not escape takes its contents along, and its barrier goes.
; PREPARED-LABEL: prepare of boxed
; PREPARED-NOT: julia.gc_alloc_obj
; PREPARED-NOT: julia.write_barrier
; PREPARED: fmul double %x, %x
define double @boxed(double %x) {
  %task = call ptr @julia.get_pgcstack()
  %box = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) null)
  %number = call ptr addrspace(10) @julia.gc_alloc_obj(ptr %task, i64 8, ptr addrspace(10) null)
  store double %x, ptr addrspace(10) %number
  store ptr addrspace(10) %number, ptr addrspace(10) %box
  call void (ptr addrspace(10), ...) @julia.write_barrier(ptr addrspace(10) %box, ptr addrspace(10) %number)
  %held = load ptr addrspace(10), ptr addrspace(10) %box
  %v = load double, ptr addrspace(10) %held
  %square = fmul double %v, %v
  ret double %square
}

; A phi of derived pointers is kept as a bare address, and the owner of the shadow gets a root.
; HEAP-LABEL: define internal {{.*}} @walk.gradient.
; HEAP: load ptr addrspace(10), ptr addrspace(10) %1
; HEAP: [[OWNER:%.*]] = select i1
; HEAP: call void @adcc_gc_root(ptr {{.*}}, ptr addrspace(10) [[OWNER]])
; HEAP: [[ADDRESS:%.*]] = load ptr, ptr
; HEAP: addrspacecast ptr {{.*}} to ptr addrspace(13)
define double @walk(ptr addrspace(10) %array, i64 %n) {
entry:
  %memory = load ptr addrspace(10), ptr addrspace(10) %array
  %header = addrspacecast ptr addrspace(10) %memory to ptr addrspace(11)
  %data = load ptr, ptr addrspace(11) %header
  %start = call ptr addrspace(13) @julia.gc_loaded(ptr addrspace(10) %memory, ptr %data)
  br label %loop
loop:
  %at = phi ptr addrspace(13) [ %start, %entry ], [ %further, %loop ]
  %product = phi double [ 1.0, %entry ], [ %larger, %loop ]
  %v = load double, ptr addrspace(13) %at
  %larger = fmul double %product, %v
  %step = fptosi double %v to i64
  %further = getelementptr double, ptr addrspace(13) %at, i64 %step
  %more = icmp slt i64 %step, %n
  br i1 %more, label %loop, label %done
done:
  ret double %larger
}

; What a region preserves has a root slot, and stays alive with its shadow for the reverse sweep.
; HEAP-LABEL: define internal {{.*}} @preserved.gradient.
; HEAP-COUNT-2: alloca ptr addrspace(10)
; HEAP-COUNT-2: call void @adcc_gc_root(
; HEAP-COUNT-2: store volatile ptr addrspace(10)
define double @preserved(ptr addrspace(10) %array) {
  %memory = load ptr addrspace(10), ptr addrspace(10) %array
  %region = call token (...) @llvm.julia.gc_preserve_begin(ptr addrspace(10) %memory)
  %data = load ptr, ptr addrspace(10) %memory
  %v = load double, ptr %data
  call void @llvm.julia.gc_preserve_end(token %region)
  %square = fmul double %v, %v
  ret double %square
}
