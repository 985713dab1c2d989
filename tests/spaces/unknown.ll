; An address space whose rules adcc does not know is refused.
; RUN: %fails %adcc %s -f scaled | FileCheck %s
; CHECK: error: cannot differentiate 'scaled': it uses address space 256

define double @scaled(double %x, ptr addrspace(256) %factor) {
  %f = load double, ptr addrspace(256) %factor
  %r = fmul double %x, %f
  ret double %r
}
