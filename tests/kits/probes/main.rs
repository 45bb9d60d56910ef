use std::process::ExitCode;
use std::sync::OnceLock;
use std::thread::sleep;
use std::time::{Duration, Instant};

use bot::{Bot, Clock, GameResult, Move, Rules, Turn, elapsed, note, param};

static SET_UP: OnceLock<(Rules, Duration)> = OnceLock::new();

struct Probe {
    seed: u32,
    turns: u32,
}

fn mix<N: Copy + Into<i64>>(total: i64, numbers: &[N]) -> i64 {
    let step = |total, &number: &N| (31 * total + number.into()) % 1_000_003;
    numbers.iter().fold(total, step)
}

fn lag() {
    let until = Instant::now() + Duration::from_millis(param("lag", 0));
    while Instant::now() < until {}
}

impl Bot for Probe {
    fn setup(rules: &Rules, clock: &Clock) {
        let milliseconds = std::env::var("PROBE_PAUSE_MS").map_or(0, |ms| ms.parse().unwrap());
        let pause = Duration::from_millis(milliseconds);
        sleep(50 * pause);
        SET_UP.set((rules.clone(), pause)).unwrap();
        eprintln!("set up {:.0}", 1000.0 * clock.per_move);
    }

    fn new(seed: u32) -> Self {
        lag();
        eprintln!("new {seed}");
        Self { seed, turns: 0 }
    }

    fn act(&mut self, turn: &Turn) -> Move {
        let (rules, pause) = SET_UP.get().unwrap();
        sleep(*pause);
        let spend = param("spend", 0.0);
        while spend > 0.0 && elapsed() < spend * turn.time_left() {}
        if param("noting", false) {
            note("replaced");
            let (left, used) = (1000.0 * turn.time_left(), 1000.0 * elapsed());
            note(format!("{left:.0} {used:.0} {}", param("text", String::new())));
        }
        self.turns += 1;
        if self.turns == 3 && self.seed % 4 == 0 && pause.is_zero() {
            panic!("third turn");
        }
        let head = [self.seed, rules.name.len() as u32, rules.seats, rules.rounds];
        let mut total = mix(mix(0, &head), &rules.deck);
        total = mix(total, &[rules.pass_leftovers, rules.neutral_dice]);
        total = mix(mix(total, &[turn.seat as u32, turn.round]), &turn.roll);
        for (dice, cards) in turn.board.iter().zip(&turn.prizes) {
            total = mix(mix(mix(total, dice), cards), &[0]);
        }
        total = mix(mix(mix(total, &turn.held), &turn.money), &turn.cards_won);
        total = mix(mix(total, &turn.unseen), &turn.returned);
        total = mix(mix(total, &turn.neutral_roll), &turn.neutral_held);
        turn.legal[total as usize % turn.legal.len()]
    }

    fn end(self, result: &GameResult) {
        lag();
        let (money, winners) = (result.money[0], result.winners.len());
        let fault = u8::from(result.fault.is_some());
        eprintln!("end {} {money} {winners} {fault}", self.seed);
    }
}

fn main() -> ExitCode {
    bot::run::<Probe>()
}
