//! Finds the slide down which a bead is fastest, by descending the gradient of its travel time.
use std::f64::consts::PI;

extern "C" {
    static enzyme_const: i32;
    static enzyme_dup: i32;
    fn __enzyme_autodiff(f: extern "C" fn(*const f64, usize) -> f64, ...);
}

const GRAVITY: f64 = 9.81;
// The ends of half an arch of the cycloid of radius 1, which is the exact answer.
const WIDTH: f64 = PI;
const DROP: f64 = 2.0;
const SEGMENTS: usize = 24;

/// The slide is straight between points at fixed depths; `inner` says how far along each lies.
fn travel_time(inner: &[f64]) -> f64 {
    let depth = |i: usize| DROP * (PI / 2.0 * i as f64 / SEGMENTS as f64).sin().powi(2);
    let speed = |i: usize| (2.0 * GRAVITY * depth(i)).sqrt();
    let along: Vec<f64> = [&[0.0], inner, &[WIDTH]].concat();
    let time = |(i, ends): (usize, &[f64])| {
        2.0 * (ends[1] - ends[0]).hypot(depth(i + 1) - depth(i)) / (speed(i) + speed(i + 1))
    };
    along.windows(2).enumerate().map(time).sum()
}

fn gradient(inner: &[f64]) -> Vec<f64> {
    extern "C" fn by_pointer(inner: *const f64, count: usize) -> f64 {
        travel_time(unsafe { std::slice::from_raw_parts(inner, count) })
    }
    let mut slope = vec![0.0; inner.len()];
    let (x, dx) = (inner.as_ptr(), slope.as_mut_ptr());
    unsafe { __enzyme_autodiff(by_pointer, enzyme_dup, x, dx, enzyme_const, inner.len()) };
    slope
}

#[no_mangle]
pub extern "C" fn main() -> i32 {
    let share = |i: usize| (i as f64 / SEGMENTS as f64).powi(2);
    let mut inner: Vec<f64> = (1..SEGMENTS).map(|i| WIDTH * share(i)).collect();
    let mut velocity = vec![0.0; inner.len()];
    for step in 0..=4000 {
        if step % 1000 == 0 {
            println!("step {step:4}: {:.4} s", travel_time(&inner));
        }
        for (i, slope) in gradient(&inner).into_iter().enumerate() {
            velocity[i] = 0.98 * velocity[i] - 0.002 * slope;
            inner[i] += velocity[i];
        }
    }
    println!("the cycloid takes {:.4} s", PI / GRAVITY.sqrt());
    0
}
