// The main function of an application that has the point START and `fn objective(&[f64]) -> f64`.
// The gradient is held against central differences, and a tangent against it.
extern "C" {
    static enzyme_dup: i32;
    fn __enzyme_autodiff(f: extern "C" fn(*const f64) -> f64, ...);
    fn __enzyme_fwddiff(f: extern "C" fn(*const f64) -> f64, ...) -> f64;
}

extern "C" fn entry(x: *const f64) -> f64 {
    objective(unsafe { std::slice::from_raw_parts(x, START.len()) })
}

#[no_mangle]
pub extern "C" fn main() -> i32 {
    const STEP: f64 = 1e-6;
    let expect = |got: f64, want: f64| assert!((got - want).abs() <= 1e-6 * (1.0 + want.abs()), "got {got}, want {want}");
    let (x, mut dx) = (START, START.map(|_| 0.0f64));
    unsafe { __enzyme_autodiff(entry, enzyme_dup, x.as_ptr(), dx.as_mut_ptr()) };
    assert!(dx.iter().any(|&slope| slope != 0.0));
    for i in 0..x.len() {
        let at = |offset: f64| {
            let mut moved = x;
            moved[i] += offset;
            objective(&moved)
        };
        expect(dx[i], (at(STEP) - at(-STEP)) / (2.0 * STEP));
    }
    let direction = x.map(|value| (7.0 * value).sin());
    let tangent = unsafe { __enzyme_fwddiff(entry, enzyme_dup, x.as_ptr(), direction.as_ptr()) };
    expect(tangent, dx.iter().zip(direction).map(|(slope, along)| slope * along).sum());
    0
}
