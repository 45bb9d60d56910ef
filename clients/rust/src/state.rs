//! The forward model. Chance is an input: nothing here is random by itself.

use std::array::from_fn;
use std::mem::take;
use std::ops::Deref;
use std::sync::Arc;

use crate::throws::{HAND, Rng, Roll};
use crate::turn::{Move, Turn};

/// "classic" deals to a casino until it holds this much.
const CLASSIC_MINIMUM: i64 = 50_000;

/// A game in progress. Alternate `apply` and a throw until `over`. A clone allocates nothing.
///
/// Read the fields; do not change them. They mean what those of [`Turn`] do, and are 0 past the
/// last seat or card.
#[derive(Clone, Debug)]
pub struct State {
    pub seats: usize,
    pub seat: usize,
    pub round: u32,
    pub over: bool,
    /// All 0 when a throw is due.
    pub roll: Roll,
    pub neutral_roll: Roll,
    pub board: [[u32; 5]; 6],
    pub prizes: [[i64; 5]; 6],
    pub held: [u32; 5],
    pub neutral_held: [u32; 5],
    pub money: [i64; 5],
    pub cards_won: [u32; 5],

    rounds: u32,
    standard: bool,
    classic: bool,
    shared_pool: bool,
    neutral_dice: bool,
    /// Neutral dice to throw for no seat.
    spare: u32,
    /// `pile[dealt..]` is still to be dealt, and nobody has seen `pile[dealt..unseen]`.
    pile: Arc<Vec<i64>>,
    dealt: usize,
    unseen: usize,
}

/// A slice of moves that needs no heap.
#[derive(Clone, Copy, Debug)]
pub struct Moves([Move; 2 * HAND as usize], usize);

impl Deref for Moves {
    type Target = [Move];

    fn deref(&self) -> &[Move] {
        &self.0[..self.1]
    }
}

impl State {
    /// The turn's position. It deals the unseen cards in the turn's order, until `shuffle`.
    pub fn new(turn: &Turn) -> Self {
        let rules = turn.rules;
        Self {
            seats: rules.seats as usize,
            seat: turn.seat,
            round: turn.round,
            over: false,
            roll: padded(&turn.roll),
            neutral_roll: padded(&turn.neutral_roll),
            board: from_fn(|casino| padded(&turn.board[casino])),
            prizes: from_fn(|casino| padded(&turn.prizes[casino])),
            held: padded(&turn.held),
            neutral_held: padded(&turn.neutral_held),
            money: padded(&turn.money),
            cards_won: padded(&turn.cards_won),
            rounds: rules.rounds,
            standard: rules.name == "standard",
            classic: rules.name == "classic",
            shared_pool: rules.name == "single-throw" || rules.pass_leftovers,
            neutral_dice: rules.neutral_dice,
            spare: 0,
            pile: Arc::new([&turn.unseen[..], &turn.returned].concat()),
            dealt: 0,
            unseen: turn.unseen.len(),
        }
    }

    /// Puts the unseen cards in a random order.
    pub fn shuffle(&mut self, rng: &mut Rng) {
        let pile = Arc::make_mut(&mut self.pile);
        for card in self.dealt..self.unseen {
            pile.swap(card, card + rng.below(self.unseen - card));
        }
    }

    /// Sorted, and empty when a throw is due.
    pub fn legal(&self) -> Moves {
        let (face, count, stop) = Default::default();
        let mut moves = Moves([Move { face, count, stop }; 2 * HAND as usize], 0);
        let mut add = |face, count, stop| {
            moves.0[moves.1] = Move { face, count, stop };
            moves.1 += 1;
        };
        for (face, &shown) in (1..).zip(&self.roll) {
            let fewest = if self.classic { shown.max(1) } else { 1 };
            for count in fewest..shown + 1 {
                add(face, count, false);
                if self.may_stop(count) {
                    add(face, count, true);
                }
            }
        }
        moves
    }

    /// Panics on an illegal move. A round's last move also pays out and deals.
    pub fn apply(&mut self, chosen: Move) {
        let Move { face, count, stop } = chosen;
        let (seat, casino) = (self.seat, face.wrapping_sub(1));
        let shown = self.roll.get(casino).copied().unwrap_or(0);
        let placeable = count > 0 && (count == shown || count < shown && !self.classic);
        assert!(
            placeable && (!stop || self.may_stop(count)),
            "illegal move {chosen:?} for the roll {:?}",
            self.roll
        );
        let neutral = self.neutral_roll[casino];
        if neutral > 0 {
            self.board[casino][self.seats] += neutral;
            self.neutral_held[seat] -= neutral;
        }
        self.board[casino][seat] += count - neutral;
        self.held[seat] -= count;
        (self.roll, self.neutral_roll) = Default::default();
        if stop || self.held[seat] == 0 || !self.standard {
            self.end_turn();
        }
    }

    /// How many dice the next throw has: the seat's own, and neutral ones.
    pub fn to_throw(&self) -> (u32, u32) {
        let neutral = self.neutral_held[self.seat];
        match self.spare {
            0 => (self.held[self.seat] - neutral, neutral),
            spare => (0, spare),
        }
    }

    /// Supplies the dice that `to_throw` asks for, and panics on others. Spare neutral dice (three
    /// seats) go straight to the board, and another throw is due.
    pub fn throw(&mut self, own: Roll, neutral: Roll) {
        assert!(!self.over && self.roll == [0; 6], "no throw is due");
        let (due, given) = (self.to_throw(), (own.iter().sum(), neutral.iter().sum()));
        assert!(
            given == due,
            "the throw must have {due:?} own and neutral dice"
        );
        if take(&mut self.spare) > 0 {
            for (dice, shown) in self.board.iter_mut().zip(neutral) {
                dice[self.seats] = shown;
            }
        } else {
            self.roll = from_fn(|face| own[face] + neutral[face]);
            self.neutral_roll = neutral;
        }
    }

    /// Throws with `rng`, so that a move is due.
    pub fn throw_random(&mut self, rng: &mut Rng) {
        for _ in 0..1 + u32::from(self.spare > 0) {
            let (own, neutral) = self.to_throw();
            self.throw(rng.roll(own), rng.roll(neutral));
        }
    }

    /// The seats that win, once the game is `over`.
    pub fn winners(&self) -> impl Iterator<Item = usize> {
        assert!(self.over, "the game is not over");
        let score = |seat: usize| match self.classic {
            true => (self.money[seat], self.cards_won[seat]),
            false => (
                self.money[seat],
                self.board.iter().map(|dice| dice[seat]).sum(),
            ),
        };
        let best = (0..self.seats).map(score).max();
        (0..self.seats).filter(move |&seat| Some(score(seat)) == best)
    }

    fn may_stop(&self, count: u32) -> bool {
        self.standard && count < self.held[self.seat]
    }

    fn end_turn(&mut self) {
        let mut following = (self.seat + 1..self.seats).chain(0..self.seat + 1);
        if !self.classic {
            // Each seat has one turn a round.
            let (left, next) = (
                take(&mut self.held[self.seat]),
                (self.seat + 1) % self.seats,
            );
            if self.shared_pool && next != (self.round as usize - 1) % self.seats {
                self.held[next] = left;
            }
        }
        if let Some(next) = following.find(|&seat| self.held[seat] > 0) {
            self.seat = next;
        } else {
            self.pay_out();
            self.start_round();
        }
    }

    fn pay_out(&mut self) {
        for casino in 0..6 {
            let dice = self.board[casino];
            let alone = |colour: &usize| dice.iter().filter(|&&n| n == dice[*colour]).count() == 1;
            let mut limit = u32::MAX;
            for rank in 0..5 {
                let card = self.prizes[casino][rank];
                if card == 0 {
                    break;
                }
                // In "classic" equal counts cancel. Otherwise a tie at the top pays nobody.
                let taker = (0..5)
                    .filter(|&colour| (1..limit).contains(&dice[colour]))
                    .filter(|colour| !self.classic || alone(colour))
                    .max_by_key(|&colour| dice[colour])
                    .filter(alone);
                limit = taker.map_or(0, |colour| dice[colour]);
                match taker {
                    Some(seat) if seat < self.seats => {
                        self.money[seat] += card;
                        self.cards_won[seat] += 1;
                    }
                    _ if self.classic => Arc::make_mut(&mut self.pile).push(card),
                    _ => break, // The card stays.
                }
                self.prizes[casino][rank] = 0;
            }
        }
    }

    fn start_round(&mut self) {
        self.over = self.round == self.rounds || !self.deal();
        if self.over {
            return;
        }
        self.seat = self.round as usize % self.seats;
        self.round += 1;
        self.board = Default::default();
        let (neutral, seats) = (HAND * u32::from(self.neutral_dice), self.seats as u32);
        self.spare = neutral % seats;
        for seat in (0..self.seats).filter(|&seat| seat == self.seat || !self.shared_pool) {
            self.neutral_held[seat] = neutral / seats;
            self.held[seat] = HAND + neutral / seats;
        }
    }

    /// Fills the casinos while the pile lasts, and says whether any of them has a card.
    fn deal(&mut self) -> bool {
        let minimum = if self.classic { CLASSIC_MINIMUM } else { 1 };
        for cards in &mut self.prizes {
            let mut count = 0;
            while cards.iter().sum::<i64>() < minimum && self.dealt < self.pile.len() {
                cards[count] = self.pile[self.dealt];
                (count, self.dealt) = (count + 1, self.dealt + 1);
            }
            cards[..count].sort_unstable_by(|a, b| b.cmp(a));
        }
        self.prizes.iter().any(|cards| cards[0] > 0)
    }
}

fn padded<T: Copy + Default, const N: usize>(items: &[T]) -> [T; N] {
    from_fn(|index| items.get(index).copied().unwrap_or_default())
}
