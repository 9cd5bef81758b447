//! Timing candidates against each other on a machine whose speed drifts.

use crate::Result;

const FEWEST_ROUNDS: usize = 3;
const MOST_ROUNDS: usize = 15;

/// The timed seconds after which rounds past the fewest are not worth it.
const ENOUGH: f64 = 0.25;

/// The first entrant keeps its place unless another is faster by this factor.
const MARGIN: f64 = 1.04;

/// An entrant that has been this much slower than another in every round so far leaves the race.
const HOPELESS: f64 = 1.4;

pub struct Entrant<C> {
    candidate: C,
    /// Its time over that of the first entrant, in each round.
    ratios: Vec<f64>,
}

impl<C> Entrant<C> {
    pub fn new(candidate: C) -> Self {
        Self { candidate, ratios: Vec::new() }
    }

    fn median(&self) -> f64 {
        let mut ratios = self.ratios.clone();
        ratios.sort_by(f64::total_cmp);
        ratios[ratios.len() / 2]
    }
}

/// `None` if time ran out before the fewest rounds.
pub fn winner<C>(
    mut entrants: Vec<Entrant<C>>,
    mut time: impl FnMut(&C) -> Result<f64>,
    is_late: impl Fn() -> bool,
) -> Result<Option<C>> {
    let mut spent = 0.0;
    for round in 0..MOST_ROUNDS {
        if entrants.len() < 2 || (round >= FEWEST_ROUNDS && (spent > ENOUGH || is_late())) {
            break;
        }
        let mut first = None;
        for entrant in &mut entrants {
            if round < FEWEST_ROUNDS && is_late() {
                return Ok(None);
            }
            let seconds = time(&entrant.candidate)?.max(1e-9);
            entrant.ratios.push(seconds / *first.get_or_insert(seconds));
            spent += seconds;
        }
        let best = entrants.iter().map(Entrant::median).fold(1.0, f64::min);
        let mut is_first = true;
        entrants.retain(|entrant| {
            std::mem::take(&mut is_first) || round == 0 || entrant.ratios.iter().any(|&ratio| ratio < HOPELESS * best)
        });
    }
    let score = |(index, entrant): &(usize, Entrant<C>)| if *index == 0 { 1.0 } else { MARGIN * entrant.median() };
    let fastest = entrants.into_iter().enumerate().min_by(|a, b| score(a).total_cmp(&score(b)));
    Ok(fastest.map(|(_, entrant)| entrant.candidate))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The machine gets slower with each call, and one call is interrupted.
    fn fastest(times: &[f64]) -> Option<f64> {
        let mut calls = 0.0;
        let time = |&seconds: &f64| {
            calls += 1.0;
            Ok(seconds * (1.0 + calls / 500.0) * if calls == 2.0 { 10.0 } else { 1.0 })
        };
        winner(times.iter().copied().map(Entrant::new).collect(), time, || false).unwrap()
    }

    #[test]
    fn only_a_clear_gain_replaces_the_first() {
        assert_eq!(fastest(&[1.0, 0.8, 0.9, 3.0]), Some(0.8));
        assert_eq!(fastest(&[1.0, 0.99, 1.1]), Some(1.0));
        assert_eq!(winner(vec![Entrant::new(1), Entrant::new(2)], |_| Ok(1.0), || true), Ok(None));
    }
}
