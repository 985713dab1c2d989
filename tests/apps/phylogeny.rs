// The likelihood of a DNA alignment on a tree built by clustering: recursive boxed enums, arrays
// by value, operator traits and sorting, from the distances and the substitution model.
use std::ops::Mul;

extern "C" {
    static enzyme_const: i32;
    static enzyme_dup: i32;
    fn __enzyme_autodiff(f: extern "C" fn(*const f64, usize) -> f64, ...);
}

const SEQUENCES: [&str; 4] = ["ACGTTACG", "ACGTCACG", "ATGTCGCA", "GTGACGCA"];

/// For each base at a node, the probability of what is seen below it.
#[derive(Clone, Copy)]
struct Partial([f64; 4]);

impl Mul for Partial {
    type Output = Partial;

    fn mul(self, other: Partial) -> Partial {
        Partial(std::array::from_fn(|base| self.0[base] * other.0[base]))
    }
}

struct Model {
    transition_bias: f64,
    rate: f64,
}

impl Model {
    fn evolve(&self, below: Partial, time: f64) -> Partial {
        let slow = (-4.0 * self.rate * time).exp();
        let fast = (-2.0 * self.rate * time * (self.transition_bias + 1.0)).exp();
        let chance = |from: usize, to: usize| match from ^ to {
            0 => 0.25 + 0.25 * slow + 0.5 * fast,
            2 => 0.25 + 0.25 * slow - 0.5 * fast,
            _ => 0.25 - 0.25 * slow,
        };
        Partial(std::array::from_fn(|from| (0..4).map(|to| chance(from, to) * below.0[to]).sum()))
    }
}

enum Tree {
    Leaf(usize),
    Fork { height: f64, children: Box<[Tree; 2]> },
}

impl Tree {
    fn height(&self) -> f64 {
        match self {
            Tree::Leaf(_) => 0.0,
            Tree::Fork { height, .. } => *height,
        }
    }

    fn leaves(&self) -> Vec<usize> {
        match self {
            Tree::Leaf(species) => vec![*species],
            Tree::Fork { children, .. } => children.iter().flat_map(Tree::leaves).collect(),
        }
    }

    fn partial(&self, site: usize, model: &Model) -> Partial {
        match self {
            Tree::Leaf(species) => {
                let seen = SEQUENCES[*species].as_bytes()[site];
                Partial(b"ACGT".map(|base| if base == seen { 1.0 } else { 0.0 }))
            }
            Tree::Fork { height, children } => children
                .iter()
                .map(|child| model.evolve(child.partial(site, model), height - child.height()))
                .fold(Partial([1.0; 4]), Mul::mul),
        }
    }
}

fn linkage(a: &Tree, b: &Tree, distances: &[f64]) -> f64 {
    let (left, right) = (a.leaves(), b.leaves());
    let between = |i: usize, j: usize| distances[i.max(j) * (i.max(j) - 1) / 2 + i.min(j)];
    let total: f64 = left.iter().flat_map(|&i| right.iter().map(move |&j| between(i, j))).sum();
    total / (left.len() * right.len()) as f64
}

fn cluster(distances: &[f64]) -> Tree {
    let mut forest: Vec<Tree> = (0..SEQUENCES.len()).map(Tree::Leaf).collect();
    while forest.len() > 1 {
        let mut candidates = Vec::new();
        for (i, a) in forest.iter().enumerate() {
            for (j, b) in forest[..i].iter().enumerate() {
                candidates.push((linkage(a, b, distances), i, j));
            }
        }
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (distance, i, j) = candidates[0];
        let children = Box::new([forest.remove(i), forest.swap_remove(j)]);
        forest.push(Tree::Fork { height: distance / 2.0, children });
    }
    forest.pop().unwrap()
}

extern "C" fn log_likelihood(x: *const f64, count: usize) -> f64 {
    let (distances, rest) = unsafe { std::slice::from_raw_parts(x, count) }.split_at(6);
    let model = Model { transition_bias: rest[0], rate: rest[1] };
    let tree = cluster(distances);
    (0..SEQUENCES[0].len())
        .map(|site| (tree.partial(site, &model).0.iter().sum::<f64>() / 4.0).ln())
        .sum()
}

#[no_mangle]
pub extern "C" fn main() -> i32 {
    const STEP: f64 = 1e-5;
    let x = [0.2, 0.7, 0.6, 0.9, 0.8, 0.35, 2.5, 0.4];
    let mut dx = x.map(|_| 0.0f64);
    let (point, shadow) = (x.as_ptr(), dx.as_mut_ptr());
    unsafe { __enzyme_autodiff(log_likelihood, enzyme_dup, point, shadow, enzyme_const, x.len()) };
    let right = dx.iter().enumerate().all(|(i, got)| {
        let at = |offset: f64| {
            let mut moved = x;
            moved[i] += offset;
            log_likelihood(moved.as_ptr(), moved.len())
        };
        let want = (at(STEP) - at(-STEP)) / (2.0 * STEP);
        (got - want).abs() <= 1e-6 * (1.0 + want.abs())
    });
    i32::from(!right)
}
