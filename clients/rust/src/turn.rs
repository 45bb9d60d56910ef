//! What a bot is shown. Seats count from 0; faces and casinos count from 1.

/// What holds for every game that a process plays.
#[derive(Clone, Debug)]
pub struct Rules {
    /// "standard", "single-throw" or "classic".
    pub name: String,
    pub seats: u32,
    pub rounds: u32,
    /// Every card in the game, lowest first.
    pub deck: Vec<i64>,
    pub pass_leftovers: bool,
    pub neutral_dice: bool,
}

/// Time limits, in seconds.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub startup: f64,
    /// The allowance for each decision.
    pub per_move: f64,
    /// The reserve for overruns in each game.
    pub bank: f64,
}

/// Place `count` dice that show `face` on that casino, then end the turn if `stop`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    pub face: usize,
    pub count: u32,
    pub stop: bool,
}

/// A position with a throw to place: everything public, and nothing else.
#[derive(Clone, Debug)]
pub struct Turn<'a> {
    pub rules: &'a Rules,
    pub seat: usize,
    /// From 1.
    pub round: u32,
    /// How many dice show each face: `roll[face - 1]`.
    pub roll: Vec<u32>,
    /// Sorted by face, then count, then stop. There is at least one.
    pub legal: Vec<Move>,
    /// Dice placed: `board[face - 1][seat]`. Neutral dice come after the last seat.
    pub board: Vec<Vec<u32>>,
    /// The cards on each casino, highest first: `prizes[face - 1]`.
    pub prizes: Vec<Vec<i64>>,
    /// By seat: the dice that it may still place this round, those just thrown included.
    pub held: Vec<u32>,
    /// By seat.
    pub money: Vec<i64>,
    /// By seat.
    pub cards_won: Vec<u32>,
    /// The cards that have not been dealt yet, lowest first.
    pub unseen: Vec<i64>,
    /// The cards that went under the pile, in the order in which they follow `unseen`.
    pub returned: Vec<i64>,
    /// How many of `roll` are neutral.
    pub neutral_roll: Vec<u32>,
    /// How many of `held` are neutral.
    pub neutral_held: Vec<u32>,
}

/// How a game ended.
#[derive(Clone, Debug)]
pub struct GameResult {
    /// By seat.
    pub money: Vec<i64>,
    pub winners: Vec<usize>,
    /// The reason, if this bot forfeited.
    pub fault: Option<String>,
}
