// Vectors that grow, shrink, wrap around and are sorted, which goes through Rust's realloc.
use std::collections::VecDeque;

const CASES: usize = 3;

fn case(which: usize, x: &[f64]) -> f64 {
    let mut v = x.to_vec();
    match which {
        0 => {
            v.extend(x.iter().map(|value| value * value));
            v.insert(3, x[0] * x[1]);
            v.retain(|&value| value < 1.4);
            v.drain(2..5);
            v.shrink_to_fit();
            weigh(&v)
        }
        1 => {
            v.sort_by(|a, b| a.partial_cmp(b).unwrap());
            v.rotate_left(5);
            weigh(&v)
        }
        _ => {
            let mut queue = VecDeque::new();
            for pair in x.windows(2) {
                queue.push_front(pair[0].powf(pair[1]));
                queue.push_back(pair[0].mul_add(pair[1], 1.0).ln());
                queue.rotate_right(1);
            }
            weigh(&queue)
        }
    }
}

include!("cases.inc");
