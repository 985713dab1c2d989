// REFUSE: cannot differentiate
use std::fmt;

extern "C" {
    fn __enzyme_autodiff(f: extern "C" fn(f64) -> f64, ...) -> f64;
}

static mut LAST_SHOWN: f64 = 0.0;

struct Shown(f64);

impl fmt::Display for Shown {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        unsafe { LAST_SHOWN = self.0 };
        out.write_str("shown")
    }
}

extern "C" fn through_static(x: f64) -> f64 {
    println!("{}", Shown(x * x));
    unsafe { LAST_SHOWN * x }
}

#[no_mangle]
pub extern "C" fn slope(x: f64) -> f64 {
    unsafe { __enzyme_autodiff(through_static, x) }
}
