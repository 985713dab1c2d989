; The attributes and metadata that stand for registrations.
@ignored = global double 0.0, !enzyme_inactive !{}

declare double @__enzyme_autodiff(ptr, ...)
declare double @__enzyme_fwddiff(ptr, ...)

define double @inactive(double %x) "enzyme_inactive" {
  ret double %x
}

define double @like(double %x) "enzyme_math"="log" {
  ret double 0.0
}

define double @product(double "enzyme_inactive" %x, double %y) {
  %r = fmul double %x, %y
  ret double %r
}

define double @same(double %x) {
  ret double %x
}

define double @ruled(double returned %x) !enzyme_derivative !{ptr @forward} !enzyme_augment !{ptr @same} !enzyme_gradient !{ptr @reverse} {
  ret double %x
}

define { double, double } @forward(double %x, double %dx) {
  %scaled = fmul double %dx, 100.0
  %first = insertvalue { double, double } poison, double %x, 0
  %both = insertvalue { double, double } %first, double %scaled, 1
  ret { double, double } %both
}

define double @reverse(double %x, double %seed) {
  %scaled = fmul double %seed, 100.0
  ret double %scaled
}

; At 2 the slope is 1/2 from @like, 2 from @product and 100 from @ruled.
define double @sum(double %x) {
  store double %x, ptr @ignored
  %a = call double @inactive(double %x)
  %b = call double @like(double %x)
  %c = call double @product(double %x, double %x)
  %d = call double @same(double %x) "enzyme_inactive"
  %e = call double @same(double %x), !enzyme_inactive !{}
  %f = fmul double %x, %x, !enzyme_inactive !{}
  %g = load double, ptr @ignored
  %h = call double @ruled(double %x)
  %ab = fadd double %a, %b
  %cd = fadd double %c, %d
  %ef = fadd double %e, %f
  %gh = fadd double %g, %h
  %abcd = fadd double %ab, %cd
  %efgh = fadd double %ef, %gh
  %all = fadd double %abcd, %efgh
  ret double %all
}

define i32 @main() {
  %reverse = call double (ptr, ...) @__enzyme_autodiff(ptr @sum, double 2.0)
  %forward = call double (ptr, ...) @__enzyme_fwddiff(ptr @sum, double 2.0, double 1.0)
  %reverse.wrong = fcmp une double %reverse, 102.5
  %forward.wrong = fcmp une double %forward, 102.5
  %wrong = or i1 %reverse.wrong, %forward.wrong
  %status = zext i1 %wrong to i32
  ret i32 %status
}
