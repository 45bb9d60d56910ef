//! Tests the forward model against Croupier's own rules:
//! `croupier vectors | cargo run --release --example conformance`

use std::array::from_fn;
use std::panic::{AssertUnwindSafe, catch_unwind, set_hook, take_hook};

use bot::{Move, Roll, Rules, State, Turn, throws};

/// What is left of a line.
struct Line<'a>(std::str::SplitAsciiWhitespace<'a>);

impl Line<'_> {
    fn next<T: std::str::FromStr>(&mut self) -> T {
        let word = self.0.next().expect("the line is too short");
        word.parse().ok().expect("not a number")
    }

    fn take<T: std::str::FromStr>(&mut self, count: u32) -> Vec<T> {
        (0..count).map(|_| self.next()).collect()
    }

    fn flag(&mut self) -> bool {
        self.next::<u8>() == 1
    }

    fn roll(&mut self) -> Roll {
        from_fn(|_| self.next())
    }

    fn cards(&mut self) -> Vec<i64> {
        let count = self.next();
        self.take(count)
    }

    fn turn<'a>(&mut self, rules: &'a Rules) -> Turn<'a> {
        let colours = rules.seats + u32::from(rules.neutral_dice);
        Turn {
            rules,
            seat: self.next(),
            round: self.next(),
            held: self.take(rules.seats),
            neutral_held: self.take(rules.seats),
            money: self.take(rules.seats),
            cards_won: self.take(rules.seats),
            board: (0..6).map(|_| self.take(colours)).collect(),
            prizes: (0..6).map(|_| self.cards()).collect(),
            roll: self.take(6),
            neutral_roll: self.take(6),
            unseen: self.cards(),
            returned: self.cards(),
            legal: Vec::new(),
        }
    }
}

fn position(rules: &Rules, state: &State) -> Vec<i64> {
    let (seats, wide) = (state.seats, |dice: &u32| i64::from(*dice));
    let mut all = vec![state.seat as i64, state.round.into()];
    all.extend(state.held[..seats].iter().map(wide));
    all.extend(state.neutral_held[..seats].iter().map(wide));
    all.extend(&state.money[..seats]);
    all.extend(state.cards_won[..seats].iter().map(wide));
    for dice in &state.board {
        all.extend(
            dice[..seats + usize::from(rules.neutral_dice)]
                .iter()
                .map(wide),
        );
    }
    for cards in &state.prizes {
        let cards = cards.iter().filter(|&&card| card > 0);
        all.push(cards.clone().count() as i64);
        all.extend(cards);
    }
    all
}

fn main() {
    let (mut rules, mut state, mut games) = (None, None::<State>, 0);
    for (number, text) in (1..).zip(std::io::stdin().lines()) {
        let text = text.unwrap();
        let mut line = Line(text.split_ascii_whitespace());
        let word = line.0.next().unwrap();
        let mut found = Vec::<i64>::new(); // It must equal what is left of the line.
        match (word, &rules, &mut state) {
            ("throws", ..) => {
                let dice = line.next();
                for (roll, chance) in throws(dice) {
                    found.extend(roll.map(i64::from));
                    found.push((chance * 6_f64.powi(dice as i32)).round() as i64);
                }
            }
            ("rules", ..) => {
                games += 1;
                rules = Some(Rules {
                    name: line.next(),
                    seats: line.next(),
                    rounds: line.next(),
                    pass_leftovers: line.flag(),
                    neutral_dice: line.flag(),
                    deck: Vec::new(),
                });
            }
            ("turn", Some(rules), _) => state = Some(State::new(&line.turn(rules))),
            ("legal", _, Some(state)) => {
                for m in state.legal().iter() {
                    found.extend([m.face as i64, m.count.into(), m.stop.into()]);
                }
            }
            ("illegal", _, Some(state)) => {
                let (face, count, stop) = (line.next(), line.next(), line.flag());
                set_hook(Box::new(|_| {})); // This panic is expected.
                let made =
                    catch_unwind(AssertUnwindSafe(|| state.apply(Move { face, count, stop })));
                drop(take_hook());
                assert!(made.is_err(), "line {number}: an illegal move was made");
            }
            ("move", _, Some(state)) => {
                let (face, count, stop) = (line.next(), line.next(), line.flag());
                let mut other = state.clone();
                state.apply(Move { face, count, stop });
                other.apply(other.legal()[0]); // What a copy does must not show.
            }
            ("due", _, Some(state)) => {
                let (own, neutral) = state.to_throw();
                found = vec![state.seat as i64, own.into(), neutral.into()];
            }
            ("throw", _, Some(state)) => state.throw(line.roll(), line.roll()),
            ("state", Some(rules), Some(state)) => found = position(rules, state),
            ("winners", _, Some(state)) => found.extend(state.winners().map(|seat| seat as i64)),
            ("end", ..) => found.push(games),
            _ => {}
        }
        let expected: Vec<i64> = line.0.map(|word| word.parse().unwrap()).collect();
        assert!(
            found == expected,
            "line {number}: {word}: expected {expected:?}, found {found:?}"
        );
        if word == "end" {
            return println!("{games} games agree");
        }
    }
    panic!("the vectors stop before their last line");
}
