// The cost of a week's baking: recipes parsed from text, a bill of materials expanded with a cache,
// and a simplex solver that shares out the ovens.
use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::fmt;
use std::str::FromStr;

const START: [f64; 6] = [0.9, 6.5, 1.3, 0.07, 11.0, 3.4];

const RECIPES: &str = "
    dough = 0.6 flour, 0.01 yeast
    pastry = 0.5 dough, 0.3 butter
    loaf = 0.9 dough
    croissant = 0.4 pastry, 0.02 sugar
    tart = 0.5 pastry, 0.25 sugar, 0.1 butter";

#[derive(Debug, Clone)]
struct Part {
    amount: f64,
    name: String,
}

impl FromStr for Part {
    type Err = Box<dyn Error>;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (amount, name) = text.trim().split_once(' ').ok_or_else(|| format!("no amount in '{text}'"))?;
        Ok(Part { amount: amount.parse()?, name: name.to_owned() })
    }
}

#[derive(Default)]
struct Kitchen {
    recipes: BTreeMap<String, Vec<Part>>,
    costs: HashMap<String, f64>,
    waste: f64,
}

impl Kitchen {
    fn cost(&mut self, name: &str) -> Result<f64, Box<dyn Error>> {
        if let Some(&known) = self.costs.get(name) {
            return Ok(known);
        }
        let parts = self.recipes.get(name).cloned().ok_or("unknown ingredient")?;
        let mut total = 0.0;
        for Part { amount, name } in parts {
            total += amount * self.cost(&name)? / (1.0 - self.waste);
        }
        self.costs.insert(name.into(), total);
        Ok(total)
    }
}

struct Tableau {
    rows: Vec<Vec<f64>>,
    basis: Vec<usize>,
}

impl Tableau {
    fn new(gains: &[f64], limits: &[(Vec<f64>, f64)]) -> Self {
        let slack = |i| (0..limits.len()).map(move |j| f64::from(u8::from(i == j)));
        let mut rows: Vec<Vec<f64>> = limits
            .iter()
            .enumerate()
            .map(|(i, (uses, most))| uses.iter().copied().chain(slack(i)).chain([*most]).collect())
            .collect();
        rows.push(gains.iter().map(|gain| -gain).chain(vec![0.0; limits.len() + 1]).collect());
        Tableau { rows, basis: (gains.len()..).take(limits.len()).collect() }
    }

    fn improve(&mut self) -> Option<()> {
        let (goal, limits) = self.rows.split_last()?;
        let last = goal.len() - 1;
        let column = (0..last).filter(|&j| goal[j] < -1e-9).min_by(|&a, &b| goal[a].total_cmp(&goal[b]))?;
        let ratios = limits.iter().enumerate().filter(|(_, row)| row[column] > 1e-9);
        let (chosen, _) = ratios.map(|(i, row)| (i, row[last] / row[column])).min_by(|a, b| a.1.total_cmp(&b.1))?;
        let mut pivot = std::mem::take(&mut self.rows[chosen]);
        let scale = pivot[column].recip();
        pivot.iter_mut().for_each(|entry| *entry *= scale);
        for row in self.rows.iter_mut().filter(|row| !row.is_empty()) {
            let factor = row[column];
            row.iter_mut().zip(&pivot).for_each(|(entry, p)| *entry -= factor * p);
        }
        self.rows[chosen] = pivot;
        self.basis[chosen] = column;
        Some(())
    }
}

impl fmt::Display for Tableau {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (variable, row) in self.basis.iter().zip(&self.rows) {
            write!(out, "x{variable} = {:.2}; ", row.last().unwrap_or(&0.0))?;
        }
        Ok(())
    }
}

fn plan(p: &[f64]) -> Result<f64, Box<dyn Error>> {
    let mut kitchen = Kitchen { waste: p[3], ..Default::default() };
    for (name, parts) in RECIPES.lines().filter_map(|line| line.split_once('=')) {
        kitchen.recipes.insert(name.trim().into(), parts.split(',').map(str::parse).collect::<Result<_, _>>()?);
    }
    let prices = [("flour", p[0]), ("butter", p[1]), ("sugar", p[2]), ("yeast", 9.0)];
    kitchen.costs.extend(prices.map(|(name, price)| (name.to_string(), price)));
    let shelf = [("loaf", 2.2), ("croissant", 2.4), ("tart", p[5])];
    let gains = shelf.iter().map(|(name, price)| Ok(price - kitchen.cost(name)?)).collect::<Result<Vec<f64>, Box<dyn Error>>>()?;
    let limits = [(vec![0.5, 0.2, 0.4], p[4]), (vec![0.1, 0.3, 0.35], 8.0), (vec![1.0, 0.0, 0.0], 14.0 - p[0])];
    let mut tableau = Tableau::new(&gains, &limits);
    while tableau.improve().is_some() {}
    println!("{tableau}");
    Ok(*tableau.rows.concat().last().unwrap())
}

fn objective(p: &[f64]) -> f64 {
    plan(p).unwrap_or_else(|error| panic!("no plan: {error}"))
}

include!("both_modes_rust.inc");
