// The main function of a test that defines CASES and `fn case(which: usize, x: &[f64]) -> f64`.
// Each gradient is held against central differences.
extern "C" {
    static enzyme_const: i32;
    static enzyme_dup: i32;
    fn __enzyme_autodiff(f: extern "C" fn(usize, *const f64, usize) -> f64, ...);
}

extern "C" fn model(which: usize, x: *const f64, n: usize) -> f64 {
    case(which, unsafe { std::slice::from_raw_parts(x, n) })
}

/// A sum that tells the elements' places apart.
fn weigh<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values.into_iter().enumerate().map(|(i, value)| (value + i as f64).sin()).sum()
}

#[no_mangle]
pub extern "C" fn main() -> i32 {
    const N: usize = 24;
    let x: [f64; N] = std::array::from_fn(|i| 1.0 + 0.6 * (1.7 * (i + 1) as f64).sin());
    for which in 0..CASES {
        let mut dx = [0.0; N];
        unsafe {
            __enzyme_autodiff(model, enzyme_const, which, enzyme_dup, x.as_ptr(), dx.as_mut_ptr(), enzyme_const, N)
        };
        for i in 0..N {
            let shifted = |by: f64| {
                let mut moved = x;
                moved[i] += by;
                case(which, &moved)
            };
            let slope = (shifted(1e-6) - shifted(-1e-6)) / 2e-6;
            if !((dx[i] - slope).abs() <= 1e-6 * (1.0 + slope.abs())) {
                println!("case {which}, gradient[{i}]: got {}, want {slope}", dx[i]);
                return 1;
            }
        }
    }
    0
}
