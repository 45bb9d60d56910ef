use std::cmp::Reverse;
use std::process::ExitCode;

use bot::{Bot, Clock, Move, Rules, Turn};

/// One value plays one game, so its fields belong to that game.
struct Mine;

impl Bot for Mine {
    /// Runs once, before any game and on the start-up clock: load models here.
    fn setup(_rules: &Rules, _clock: &Clock) {}

    /// Draw random numbers from the seed to play repeatably.
    fn new(_seed: u32) -> Self {
        Mine
    }

    /// Chooses one of `turn.legal`: here, the most dice on the best prize.
    fn act(&mut self, turn: &Turn) -> Move {
        let worth = |m: &Move| m.count as i64 * turn.prizes[m.face - 1].first().unwrap_or(&0);
        let moves = turn.legal.iter().copied().filter(|m| !m.stop);
        // Unlike max_by_key, this keeps the first of equals.
        moves.min_by_key(|m| Reverse(worth(m))).unwrap()
    }
}

fn main() -> ExitCode {
    bot::run::<Mine>()
}
