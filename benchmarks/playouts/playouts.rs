//! Random games on the Rust kit's model. benchmarks/models.py says what it takes and prints.

use bot::{Rng, Rules, State, Turn};

fn main() {
    let words: Vec<String> = std::env::args().collect();
    let numbers: Vec<i64> = words[2..].iter().map(|w| w.parse().unwrap()).collect();
    let (games, seats, cards) = (numbers[0], numbers[1] as usize, &numbers[2..]);
    let rules = Rules {
        name: words[1].clone(),
        seats: seats as u32,
        rounds: 4,
        deck: Vec::new(),
        pass_leftovers: false,
        neutral_dice: false,
    };
    let start = State::new(&Turn {
        rules: &rules,
        seat: 0,
        round: 1,
        roll: vec![2, 2, 1, 1, 1, 1],
        legal: Vec::new(),
        board: vec![vec![0; seats]; 6],
        prizes: cards[..6].iter().map(|&card| vec![card]).collect(),
        held: vec![8; seats],
        money: vec![0; seats],
        cards_won: vec![0; seats],
        unseen: cards[6..].to_vec(),
        returned: Vec::new(),
        neutral_roll: vec![0; 6],
        neutral_held: vec![0; seats],
    });
    let (mut rng, mut moves, mut faces, mut money) = (Rng::new(1_u64), 0_u64, 0, 0);
    for _ in 0..games {
        let mut state = start.clone();
        state.shuffle(&mut rng);
        loop {
            let legal = state.legal();
            let chosen = legal[rng.below(legal.len())];
            (moves, faces) = (moves + 1, faces + chosen.face);
            state.apply(chosen);
            if state.over {
                break;
            }
            state.throw_random(&mut rng);
        }
        money += state.money[0];
    }
    println!("{moves} {faces} {money}");
}
