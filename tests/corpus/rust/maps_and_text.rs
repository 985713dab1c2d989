// Hashed and ordered maps, shared ownership, and strings beside the arithmetic.
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

const CASES: usize = 6;

struct Sample(f64, f64);

impl std::fmt::Display for Sample {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{:.2} of {:e}", self.0 / self.1, self.1)
    }
}

thread_local!(static SCRATCH: RefCell<Vec<f64>> = RefCell::default());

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
        2 => {
            let sample = Sample(x[0] * x[1], x[2]);
            let label = format!("{sample} {:?}", &x[..2]);
            println!("{label} {sample}");
            sample.0 * sample.1
        }
        3 => {
            let mut groups: HashMap<String, Vec<f64>> = HashMap::new();
            for (i, value) in x.iter().enumerate() {
                groups.entry(format!("group {}", i % 5)).or_default().push(value * x[0]);
            }
            let locked = std::sync::Mutex::new(groups);
            let total = locked.lock().unwrap().values().map(weigh).sum();
            total
        }
        4 => SCRATCH.with_borrow_mut(|scratch| {
            scratch.clear();
            scratch.extend(x);
            weigh(&*scratch)
        }),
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
