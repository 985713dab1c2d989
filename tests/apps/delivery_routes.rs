// The energy that an electric van needs for its round: shortest paths over a hilly map, then a tour
// improved by reversing stretches.
use std::cmp::{Ordering, Reverse};
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::io::Write;
use std::time::Instant;

const START: [f64; 5] = [2.1, 0.35, 0.6, 1.3, 0.8];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Corner(i8, i8);

#[derive(Clone, Copy, PartialEq)]
struct Cost(f64);

impl Eq for Cost {}

impl PartialOrd for Cost {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Cost {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.partial_cmp(&other.0).expect("costs are numbers")
    }
}

struct Van {
    mass: f64,
    drag: f64,
    recovery: f64,
}

struct Town<'a> {
    height: &'a dyn Fn(Corner) -> f64,
    closed: HashSet<Corner>,
}

impl Town<'_> {
    fn neighbours(&self, Corner(x, y): Corner) -> impl Iterator<Item = Corner> + '_ {
        [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]
            .into_iter()
            .filter(|(x, y)| (0..4).contains(x) && (0..4).contains(y))
            .map(|(x, y)| Corner(x, y))
            .filter(|corner| !self.closed.contains(corner))
    }

    fn energy(&self, van: &Van, from: Corner, to: Corner) -> f64 {
        let climb = (self.height)(to) - (self.height)(from);
        let lifting = van.mass * climb * if climb > 0.0 { 1.0 } else { van.recovery };
        van.drag * climb.hypot(1.0) + lifting.exp_m1().max(-0.2)
    }

    fn distances(&self, van: &Van, start: Corner) -> HashMap<Corner, f64> {
        let mut settled = HashMap::new();
        let mut queue = BinaryHeap::from([Reverse((Cost(0.0), start))]);
        while let Some(Reverse((Cost(spent), here))) = queue.pop() {
            if settled.contains_key(&here) {
                continue;
            }
            settled.insert(here, spent);
            queue.extend(self.neighbours(here).map(|next| Reverse((Cost(spent + self.energy(van, here, next)), next))));
        }
        settled
    }
}

fn improve(tour: &mut [usize], length: impl Fn(&[usize]) -> f64) -> f64 {
    let mut best = length(tour);
    'search: loop {
        for first in 1..tour.len() - 1 {
            for last in first + 1..tour.len() - 1 {
                tour[first..=last].reverse();
                match length(tour) {
                    shorter if shorter < best - 1e-3 => {
                        best = shorter;
                        continue 'search;
                    }
                    _ => tour[first..=last].reverse(),
                }
            }
        }
        break best;
    }
}

fn objective(p: &[f64]) -> f64 {
    let began = Instant::now();
    let hills = |Corner(x, y): Corner| 0.1 * (p[3] * f64::from(x)).sin() * (p[4] * f64::from(y) + 0.3).cos();
    let town = Town { height: &hills, closed: [Corner(1, 1), Corner(2, 3)].into() };
    let van = Van { mass: p[0], drag: p[1], recovery: p[2] };
    let stops = [Corner(0, 0), Corner(3, 3), Corner(0, 2), Corner(3, 0), Corner(2, 1)];
    let table: Vec<_> = stops.iter().map(|&stop| town.distances(&van, stop)).collect();
    let mut tour: Vec<usize> = (0..stops.len()).chain(Some(0)).collect();
    let total = improve(&mut tour, |tour| tour.windows(2).map(|leg| table[leg[0]][&stops[leg[1]]]).sum());
    let route: Vec<String> = tour.iter().map(|&stop| format!("{:?}", stops[stop])).collect();
    let mut out = std::io::stdout().lock();
    writeln!(out, "{}: {total:.3} kWh, planned in {:?}", route.join(" > "), began.elapsed()).ok();
    total
}

include!("both_modes_rust.inc");
