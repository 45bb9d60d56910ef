//! From the protocol's messages to what a bot is shown.

use crate::{Clock, GameResult, Move, Rules, Turn, wire};

impl From<wire::Rules> for Rules {
    fn from(rules: wire::Rules) -> Self {
        Self {
            rounds: rules.rounds(),
            name: rules.name,
            seats: rules.seats,
            deck: rules.deck,
            pass_leftovers: rules.pass_leftovers,
            neutral_dice: rules.neutral_dice,
        }
    }
}

impl From<wire::Clock> for Clock {
    fn from(clock: wire::Clock) -> Self {
        Self {
            startup: clock.startup(),
            per_move: clock.r#move(),
            bank: clock.bank(),
        }
    }
}

impl<'a> Turn<'a> {
    pub(crate) fn new(rules: &'a Rules, mut turn: wire::Turn) -> Self {
        let legal = (0..turn.legal_faces.len()).map(|i| Move {
            face: turn.legal_faces[i] as usize,
            count: turn.legal_counts[i],
            stop: turn.legal_stops[i],
        });
        let board = turn.board.chunks(turn.board.len() / 6).map(Vec::from);
        let mut cards = turn.prizes.into_iter();
        let counts = turn.prize_counts.into_iter();
        let prizes = counts.map(|count| cards.by_ref().take(count as usize).collect());
        turn.neutral_roll.resize(6, 0);
        turn.neutral_held.resize(turn.held.len(), 0);
        Self {
            rules,
            seat: turn.seat as usize,
            round: turn.round,
            roll: turn.roll,
            legal: legal.collect(),
            board: board.collect(),
            prizes: prizes.collect(),
            held: turn.held,
            money: turn.money,
            cards_won: turn.cards_won,
            unseen: turn.unseen,
            returned: turn.returned,
            neutral_roll: turn.neutral_roll,
            neutral_held: turn.neutral_held,
        }
    }
}

impl From<wire::Result> for GameResult {
    fn from(result: wire::Result) -> Self {
        let forfeited = result.fault != 0;
        Self {
            money: result.money,
            winners: result.winners.iter().map(|&seat| seat as usize).collect(),
            fault: forfeited.then_some(result.fault_message),
        }
    }
}
