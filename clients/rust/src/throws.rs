//! Throws of dice, drawn at random or listed.

use std::sync::LazyLock;

/// How many dice show each face: `roll[face - 1]`.
pub type Roll = [u32; 6];

pub const HAND: u32 = 8;

/// Every roll of 0 to 8 dice, with its probability.
pub fn throws(dice: u32) -> &'static [(Roll, f64)] {
    static ALL: LazyLock<Vec<Vec<(Roll, f64)>>> = LazyLock::new(|| {
        let mut all = vec![vec![([0; 6], 1.0)]];
        for dice in 1..=HAND {
            let mut rolls = Vec::new();
            for &(fewer, chance) in &all[all.len() - 1] {
                // Each roll arises once, as the new die is never below the highest face so far.
                for face in fewer.iter().rposition(|&shown| shown > 0).unwrap_or(0)..6 {
                    let mut roll: Roll = fewer;
                    roll[face] += 1;
                    rolls.push((roll, chance * f64::from(dice) / f64::from(6 * roll[face])));
                }
            }
            all.push(rolls);
        }
        all
    });
    &ALL[dice as usize]
}

/// A small, quick source of random numbers (SplitMix64). A clone repeats them.
#[derive(Clone, Debug)]
pub struct Rng(u64);

impl Rng {
    pub fn new(seed: impl Into<u64>) -> Self {
        Self(seed.into())
    }

    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }

    /// One of `0..limit`.
    pub fn below(&mut self, limit: usize) -> usize {
        ((u128::from(self.next_u64()) * limit as u128) >> 64) as usize
    }

    /// Throws 0 to 8 dice.
    pub fn roll(&mut self, dice: u32) -> Roll {
        assert!(dice <= HAND, "a throw has at most {HAND} dice of a colour");
        let mut roll = [0; 6];
        if dice > 0 {
            // One draw serves: each digit in base 6 is a die.
            let mut faces = self.below(6_usize.pow(HAND));
            for _ in 0..dice {
                roll[faces % 6] += 1;
                faces /= 6;
            }
        }
        roll
    }
}
