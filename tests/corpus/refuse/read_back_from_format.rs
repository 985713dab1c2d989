// REFUSE: comes back through
extern "C" {
    fn __enzyme_autodiff(f: extern "C" fn(f64) -> f64, ...) -> f64;
}

extern "C" fn through_text(x: f64) -> f64 {
    format!("{x}").parse::<f64>().unwrap_or(0.0) * x
}

#[no_mangle]
pub extern "C" fn slope(x: f64) -> f64 {
    unsafe { __enzyme_autodiff(through_text, x) }
}
