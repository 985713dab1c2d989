// Printing fills a cache, so it cannot be passed over as something that only reads.
// REFUSE: cannot differentiate
use std::cell::Cell;

extern "C" {
    fn __enzyme_autodiff(f: extern "C" fn(f64) -> f64, ...) -> f64;
}

struct Square {
    side: f64,
    area: Cell<f64>,
}

impl std::fmt::Display for Square {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.area.set(self.side * self.side);
        out.write_str("square")
    }
}

extern "C" fn area(side: f64) -> f64 {
    let square = Square { side, area: Cell::new(0.0) };
    println!("{square}");
    square.area.get()
}

#[no_mangle]
pub extern "C" fn slope(side: f64) -> f64 {
    unsafe { __enzyme_autodiff(area, side) }
}
