//! Turns a batch of many games' turns into calls of one `act` at a time.

use std::any::Any;
use std::collections::HashMap;
use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use crate::{Bot, Clock, Move, Rules, Turn, wire};

/// These two keep a reply under the server's limit on the size of a message.
const MAX_FAILURES: usize = 50;
const MAX_MESSAGE: usize = 2000;

/// The games that a process has open, with one bot each.
pub struct Games<B> {
    rules: Rules,
    reply_every: Duration,
    bots: HashMap<u32, B>,
}

impl<B: Bot> Games<B> {
    pub fn set_up(rules: Rules, clock: Clock) -> Self {
        B::setup(&rules, &clock);
        Self {
            rules,
            reply_every: Duration::from_secs_f64((clock.per_move / 2.0).min(0.01)),
            bots: HashMap::new(),
        }
    }

    /// Passes on each reply as soon as it is due.
    pub fn answer(&mut self, turns: Vec<wire::Turn>, send: impl Fn(wire::Moves)) {
        let mut reply = wire::Moves::default();
        let mut since = Instant::now();
        let mut turns = turns.into_iter();
        while let Some(turn) = turns.next() {
            let game = turn.game;
            match catch_unwind(AssertUnwindSafe(|| self.act(turn))) {
                Ok(chosen) => {
                    reply.games.push(game);
                    reply.faces.push(chosen.face.try_into().unwrap_or(-1));
                    reply.counts.push(chosen.count.try_into().unwrap_or(-1));
                    reply.stops.push(chosen.stop);
                }
                Err(panic) => {
                    let message = describe(panic.as_ref());
                    reply.failures.push(wire::Failure { game, message });
                }
            }
            let due = since.elapsed() >= self.reply_every;
            if due || turns.len() == 0 || reply.failures.len() >= MAX_FAILURES {
                send(take(&mut reply));
                since = Instant::now();
            }
        }
    }

    pub fn finish(&mut self, results: Vec<wire::Result>) {
        for result in results {
            if let Some(bot) = self.bots.remove(&result.game) {
                // The panic hook has printed it, and there is no game left to forfeit.
                let _ = catch_unwind(AssertUnwindSafe(|| bot.end(&result.into())));
            }
        }
    }

    fn act(&mut self, turn: wire::Turn) -> Move {
        let entry = self.bots.entry(turn.game);
        let bot = entry.or_insert_with(|| B::new(turn.seed));
        bot.act(&Turn::new(&self.rules, turn))
    }
}

fn describe(panic: &(dyn Any + Send)) -> String {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    let text = owned.or(panic.downcast_ref::<&str>().copied());
    let message = format!("panic: {}", text.unwrap_or("no message"));
    message.chars().take(MAX_MESSAGE).collect()
}
