// Hashed and ordered maps, shared ownership, and strings beside the arithmetic.
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

const CASES: usize = 3;

fn case(which: usize, x: &[f64]) -> f64 {
    match which {
        0 => {
            let mut totals = HashMap::new();
            for (i, value) in x.iter().enumerate() {
                *totals.entry(i * i % 17).or_insert(1.0) *= value;
            }
            totals.iter().map(|(&key, total): (&usize, &f64)| (total + key as f64).sin()).sum()
        }
        1 => weigh((0..).map(|i| i * 7 % 31).zip(x.iter().copied()).collect::<BTreeMap<u32, f64>>().values()),
        _ => {
            let shared = Rc::new(RefCell::new((String::from("sum"), 0.0)));
            for (i, value) in x.iter().enumerate() {
                let alias = Rc::clone(&shared);
                let mut named = alias.borrow_mut();
                named.0 += &format!(" {i}");
                named.1 += value.exp() / named.0.len() as f64;
            }
            let total = shared.borrow().1;
            total
        }
    }
}

include!("cases.inc");
