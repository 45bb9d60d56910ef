//! Write a Las Vegas bot: implement [`Bot`] and call [`run`].

mod client;
mod convert;
mod dial;
mod games;
mod state;
mod throws;
mod tools;
mod turn;

#[allow(dead_code, clippy::all)]
mod wire {
    tonic::include_proto!("croupier.v1");
}

pub use client::run;
pub use state::{Moves, State};
pub use throws::{Rng, Roll, throws};
pub use tools::{elapsed, note, param};
pub use turn::{Clock, GameResult, Move, Rules, Turn};

/// One value plays one game.
pub trait Bot: Sized {
    /// Runs once a process, before any game and on the start-up clock.
    fn setup(_rules: &Rules, _clock: &Clock) {}

    /// Starts a game. The seed is for the bot's own random choices.
    fn new(seed: u32) -> Self;

    /// Chooses one of `turn.legal`. A panic forfeits this game only.
    fn act(&mut self, turn: &Turn) -> Move;

    /// Runs when the game is over.
    fn end(self, _result: &GameResult) {}
}
