// A yield curve bootstrapped from market quotes prices a portfolio: traits, enums, Result, a
// BTreeMap and iterator chains.
use std::collections::BTreeMap;

extern "C" {
    static enzyme_const: i32;
    static enzyme_dup: i32;
    fn __enzyme_autodiff(f: extern "C" fn(*const f64, usize) -> f64, ...);
}

type Month = u32;

#[derive(Debug)]
enum CurveError {
    OutOfRange,
    NoConvergence,
}

#[derive(Clone, Default)]
struct Curve {
    log_discounts: BTreeMap<Month, f64>,
}

impl Curve {
    fn discount(&self, month: Month) -> Result<f64, CurveError> {
        let (&after, &high) =
            self.log_discounts.range(month..).next().ok_or(CurveError::OutOfRange)?;
        let (&before, &low) = self.log_discounts.range(..month).next_back().unwrap_or((&0, &0.0));
        let t = f64::from(month - before) / f64::from(after - before);
        Ok((low + t * (high - low)).exp())
    }
}

trait Instrument {
    fn cash_flows(&self) -> Vec<(Month, f64)>;

    fn value(&self, curve: &Curve) -> Result<f64, CurveError> {
        self.cash_flows().into_iter().map(|(month, cash)| Ok(cash * curve.discount(month)?)).sum()
    }
}

enum Quote {
    Deposit { months: Month, rate: f64 },
    Swap { years: u8, rate: f64 },
}

impl Instrument for Quote {
    fn cash_flows(&self) -> Vec<(Month, f64)> {
        match *self {
            Quote::Deposit { months, rate } => {
                vec![(months, 1.0 + rate * f64::from(months) / 12.0)]
            }
            Quote::Swap { years, rate } => {
                let last = Month::from(years);
                (1..=last).map(|year| (12 * year, rate)).chain([(12 * last, 1.0)]).collect()
            }
        }
    }
}

struct Annuity {
    payment: f64,
    growth: f64,
    quarters: u32,
}

impl Instrument for Annuity {
    fn cash_flows(&self) -> Vec<(Month, f64)> {
        let grown = |quarter: u32| self.payment * (1.0 + self.growth).powi(quarter as i32);
        (1..=self.quarters).map(|quarter| (3 * quarter, grown(quarter))).collect()
    }
}

/// Adds the pillar that prices the quote at par, by Newton's method with a fixed slope.
fn extend(mut curve: Curve, quote: &Quote) -> Result<Curve, CurveError> {
    let maturity = quote.cash_flows().iter().map(|flow| flow.0).max().unwrap_or(0);
    curve.log_discounts.insert(maturity, 0.0);
    for _ in 0..100 {
        let excess = quote.value(&curve)? - 1.0;
        if excess.abs() < 1e-14 {
            return Ok(curve);
        }
        curve.log_discounts.entry(maturity).and_modify(|pillar| *pillar -= excess);
    }
    Err(CurveError::NoConvergence)
}

fn portfolio(rates: &[f64]) -> Result<f64, CurveError> {
    let quotes = [
        Quote::Deposit { months: 6, rate: rates[0] },
        Quote::Deposit { months: 12, rate: rates[1] },
        Quote::Swap { years: 3, rate: rates[2] },
        Quote::Swap { years: 5, rate: rates[3] },
    ];
    let curve = quotes.iter().try_fold(Curve::default(), extend)?;
    let holdings: Vec<Box<dyn Instrument>> = vec![
        Box::new(Annuity { payment: 0.2, growth: rates[4], quarters: 17 }),
        Box::new(Quote::Swap { years: 4, rate: 0.05 }),
        Box::new(Quote::Swap { years: 30, rate: 0.04 }),
    ];
    Ok(holdings.iter().filter_map(|holding| holding.value(&curve).ok()).sum())
}

extern "C" fn present_value(rates: *const f64, count: usize) -> f64 {
    portfolio(unsafe { std::slice::from_raw_parts(rates, count) }).expect("the quotes are sound")
}

#[no_mangle]
pub extern "C" fn main() -> i32 {
    const STEP: f64 = 1e-5;
    let x = [0.031, 0.034, 0.038, 0.041, 0.01];
    let mut dx = x.map(|_| 0.0f64);
    let (point, shadow) = (x.as_ptr(), dx.as_mut_ptr());
    unsafe { __enzyme_autodiff(present_value, enzyme_dup, point, shadow, enzyme_const, x.len()) };
    let right = dx.iter().enumerate().all(|(i, got)| {
        let at = |offset: f64| {
            let mut moved = x;
            moved[i] += offset;
            present_value(moved.as_ptr(), moved.len())
        };
        let want = (at(STEP) - at(-STEP)) / (2.0 * STEP);
        (got - want).abs() <= 1e-6 * (1.0 + want.abs())
    });
    i32::from(!right)
}
