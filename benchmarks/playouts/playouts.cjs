// Random games on the TypeScript kit's model. benchmarks/models.py says what it takes and prints.

const { State } = require(`${process.cwd()}/dist/croupier/state`);
const { Rng } = require(`${process.cwd()}/dist/croupier/throws`);

const [games, seats, ...cards] = process.argv.slice(3).map(Number);
const bySeat = (value) => Array.from({ length: seats }, () => value);
const start = new State({
  rules: { name: process.argv[2], seats, rounds: 4, passLeftovers: false, neutralDice: false },
  seat: 0,
  round: 1,
  roll: [2, 2, 1, 1, 1, 1],
  board: Array.from({ length: 6 }, () => bySeat(0)),
  prizes: cards.slice(0, 6).map((card) => [card]),
  held: bySeat(8),
  money: bySeat(0),
  cardsWon: bySeat(0),
  unseen: cards.slice(6),
  returned: [],
  neutralRoll: [0, 0, 0, 0, 0, 0],
  neutralHeld: bySeat(0),
});
const rng = new Rng(1);
let [moves, faces, money] = [0, 0, 0];
for (let game = 0; game < games; game++) {
  const state = start.copy();
  for (state.shuffle(rng); ; state.throwRandom(rng)) {
    const legal = state.legal();
    const move = legal[rng.below(legal.length)];
    moves++;
    faces += move.face;
    state.apply(move);
    if (state.over) break;
  }
  money += state.money[0];
}
console.log(`${moves} ${faces} ${money}`);
