; Comparisons with a fresh object. Each function returns 2x if the pointers are equal, else 3x.
; RUN: %adcc %s -w --emit gradient --dump prepare | FileCheck %s

target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128-ni:10:11:12:13"
target triple = "x86_64-pc-linux-gnu"

declare noalias ptr addrspace(10) @julia.gc_alloc_obj(ptr, i64, ptr addrspace(10)) allockind("alloc,uninitialized")
declare i1 @jl_mightalias(ptr addrspace(10), ptr addrspace(10))
declare void @publish(ptr addrspace(10))
declare ptr addrspace(10) @unknown()
declare void @llvm.memcpy.p10.p0.i64(ptr addrspace(10), ptr, i64, i1)

; An object differs from what existed before it.
; CHECK-LABEL: prepare of older.
; CHECK: fmul double %x, 3.0
define double @older(double %x, ptr addrspace(10) %q) {
  %new = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) null)
  call void @publish(ptr addrspace(10) %new)
  %same = icmp eq ptr addrspace(10) %new, %q
  %factor = select i1 %same, double 2.0, double 3.0
  %y = fmul double %x, %factor
  ret double %y
}

; A pointer that is obtained once it has escaped may be the object.
; CHECK-LABEL: prepare of later.
; CHECK: icmp eq
define double @later(double %x, ptr addrspace(10) %q) {
  %new = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) null)
  call void @publish(ptr addrspace(10) %new)
  %found = call ptr addrspace(10) @unknown()
  %same = icmp eq ptr addrspace(10) %new, %found
  %factor = select i1 %same, double 2.0, double 3.0
  %y = fmul double %x, %factor
  ret double %y
}

; What is stored comes back.
; CHECK-LABEL: prepare of round_trip.
; CHECK: fmul double %x, 2.0
define double @round_trip(double %x, ptr addrspace(10) %q) {
  %new = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) null)
  store ptr addrspace(10) %q, ptr addrspace(10) %new
  %held = load ptr addrspace(10), ptr addrspace(10) %new
  %same = icmp eq ptr addrspace(10) %held, %q
  call void @publish(ptr addrspace(10) %new)
  %factor = select i1 %same, double 2.0, double 3.0
  %y = fmul double %x, %factor
  ret double %y
}

; Nothing is stored before the load. What happens after it does not matter.
; CHECK-LABEL: prepare of no_store.
; CHECK: fmul double %x, 3.0
define double @no_store(double %x, ptr addrspace(10) %q) {
  %new = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) null)
  %held = load ptr addrspace(10), ptr addrspace(10) %new
  store ptr addrspace(10) %q, ptr addrspace(10) %new
  call void @publish(ptr addrspace(10) %new)
  %same = icmp eq ptr addrspace(10) %held, %q
  %factor = select i1 %same, double 2.0, double 3.0
  %y = fmul double %x, %factor
  ret double %y
}

; Code that has the object may have stored anything.
; CHECK-LABEL: prepare of escaped.
; CHECK: icmp eq
define double @escaped(double %x, ptr addrspace(10) %q) {
  %new = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) null)
  call void @publish(ptr addrspace(10) %new)
  %held = load ptr addrspace(10), ptr addrspace(10) %new
  %same = icmp eq ptr addrspace(10) %held, %q
  %factor = select i1 %same, double 2.0, double 3.0
  %y = fmul double %x, %factor
  ret double %y
}

; So may a copy.
; CHECK-LABEL: prepare of copied.
; CHECK: icmp eq
define double @copied(double %x, ptr addrspace(10) %q, ptr %from, i64 %bytes) {
  %new = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) null)
  call void @llvm.memcpy.p10.p0.i64(ptr addrspace(10) %new, ptr %from, i64 %bytes, i1 false)
  %held = load ptr addrspace(10), ptr addrspace(10) %new
  %same = icmp eq ptr addrspace(10) %held, %q
  call void @publish(ptr addrspace(10) %new)
  %factor = select i1 %same, double 2.0, double 3.0
  %y = fmul double %x, %factor
  ret double %y
}

; So may a store through a pointer in another space.
; CHECK-LABEL: prepare of other_space.
; CHECK: icmp eq
define double @other_space(double %x, ptr addrspace(10) %q, i64 %i) {
  %new = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) null)
  %fields = addrspacecast ptr addrspace(10) %new to ptr addrspace(11)
  %field = getelementptr ptr, ptr addrspace(11) %fields, i64 %i
  store ptr addrspace(10) %q, ptr addrspace(11) %field
  %held = load ptr addrspace(10), ptr addrspace(10) %new
  %same = icmp eq ptr addrspace(10) %held, %q
  call void @publish(ptr addrspace(10) %new)
  %factor = select i1 %same, double 2.0, double 3.0
  %y = fmul double %x, %factor
  ret double %y
}

; A store after the load reaches it round the loop.
; CHECK-LABEL: prepare of back_edge.
; CHECK: phi double [ 3.0{{.*}}], [ 2.0
define double @back_edge(double %x, ptr addrspace(10) %q, i64 %n) {
entry:
  %new = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) null)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %held = load ptr addrspace(10), ptr addrspace(10) %new
  store ptr addrspace(10) %q, ptr addrspace(10) %new
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  %same = icmp eq ptr addrspace(10) %held, %q
  call void @publish(ptr addrspace(10) %new)
  %factor = select i1 %same, double 2.0, double 3.0
  %y = fmul double %x, %factor
  ret double %y
}

; A fresh object that holds nothing shares no memory.
; CHECK-LABEL: prepare of no_alias.
; CHECK: fmul double %x, 3.0
define double @no_alias(double %x, ptr addrspace(10) %q) {
  %new = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) null)
  %same = call i1 @jl_mightalias(ptr addrspace(10) %new, ptr addrspace(10) %q)
  %factor = select i1 %same, double 2.0, double 3.0
  %y = fmul double %x, %factor
  ret double %y
}

; One that holds a reference may be a view.
; CHECK-LABEL: prepare of view.
; CHECK: call i1 @jl_mightalias
define double @view(double %x, ptr addrspace(10) %q) {
  %new = call ptr addrspace(10) @julia.gc_alloc_obj(ptr null, i64 16, ptr addrspace(10) null)
  store ptr addrspace(10) %q, ptr addrspace(10) %new
  %same = call i1 @jl_mightalias(ptr addrspace(10) %new, ptr addrspace(10) %q)
  %factor = select i1 %same, double 2.0, double 3.0
  %y = fmul double %x, %factor
  ret double %y
}
