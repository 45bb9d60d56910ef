//! A search bot: it tries each move, and plays the round out many times on the forward model.
//! To use it, copy this file over src/main.rs.

use std::cmp::Reverse;
use std::process::ExitCode;

use bot::{Bot, Move, Rng, State, Turn, elapsed, note, param};

struct Mine {
    rng: Rng,
    /// For each move.
    playouts: i64,
}

impl Bot for Mine {
    fn new(seed: u32) -> Self {
        let (rng, playouts) = (Rng::new(seed), param("playouts", 100));
        Self { rng, playouts }
    }

    fn act(&mut self, turn: &Turn) -> Move {
        let moves = turn.legal.iter().filter(|m| !m.stop);
        let mut leads: Vec<_> = moves.map(|&m| (m, 0)).collect();
        let (start, mut playouts) = (State::new(turn), 0);
        while playouts == 0 || playouts < self.playouts && elapsed() < turn.time_left() / 2.0 {
            let seed = self.rng.next_u64(); // The same dice for every move, so that luck cancels.
            for (first, lead) in &mut leads {
                *lead += play_out(&start, *first, &mut Rng::new(seed));
            }
            playouts += 1;
        }
        let (best, lead) = *leads.iter().min_by_key(|(_, lead)| -lead).unwrap();
        note(format!(
            "lead {} after {playouts} playouts",
            lead / playouts
        ));
        best
    }
}

/// The mover's lead over the average rival at the end of the round.
fn play_out(start: &State, first: Move, rng: &mut Rng) -> i64 {
    let mut state = start.clone();
    state.apply(first);
    while state.round == start.round && !state.over {
        state.throw_random(rng);
        state.apply(quick_move(&state));
    }
    let seats = state.seats as i64;
    (state.money[start.seat] * seats - state.money.iter().sum::<i64>()) / (seats - 1)
}

/// Wins or ties the best prize for each die that it places.
fn quick_move(state: &State) -> Move {
    let worth = |m: &Move| {
        let mut dice = state.board[m.face - 1];
        let mine = std::mem::take(&mut dice[state.seat]);
        let rival = dice.into_iter().fold(0, u32::max);
        let gain = (mine + m.count).cmp(&rival) as i64 - mine.cmp(&rival) as i64;
        gain * state.prizes[m.face - 1][0] / i64::from(m.count)
    };
    let legal = state.legal();
    let moves = legal.iter().filter(|m| !m.stop);
    *moves.min_by_key(|m| Reverse(worth(m))).unwrap()
}

fn main() -> ExitCode {
    bot::run::<Mine>()
}
