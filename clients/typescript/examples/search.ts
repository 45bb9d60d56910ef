// A search bot: it tries each move, and plays the round out many times on the forward model.
// To use it, copy this file over src/bot.ts.

import { Bot, Move, Rng, State, TimedTurn, elapsed, note, param, run } from "./croupier";

const PLAYOUTS = param("playouts", 100); // For each move.

class Mine extends Bot {
  private readonly rng = new Rng(this.seed);

  act(turn: TimedTurn): Move {
    const moves = turn.legal.filter((move) => !move.stop);
    const leads = moves.map(() => 0);
    const start = new State(turn);
    let playouts = 0;
    do {
      const seed = this.rng.below(2 ** 32); // The same dice for every move, so that luck cancels.
      moves.forEach((move, i) => (leads[i] += playOut(start, move, new Rng(seed))));
    } while (++playouts < PLAYOUTS && elapsed() < turn.timeLeft / 2);
    const best = leads.indexOf(Math.max(...leads));
    note(`lead ${Math.trunc(leads[best] / playouts)} after ${playouts} playouts`);
    return moves[best];
  }
}

/** The mover's lead over the average rival at the end of the round. */
function playOut(start: State, first: Move, rng: Rng): number {
  const state = start.copy();
  state.apply(first);
  while (state.round === start.round && !state.over) {
    state.throwRandom(rng);
    state.apply(quickMove(state));
  }
  const mine = state.money[start.seat];
  return state.money.reduce((lead, money) => lead + mine - money, 0) / (state.rules.seats - 1);
}

/** Wins or ties the best prize for each die that it places. */
function quickMove(state: State): Move {
  const worth = ({ face, count, stop }: Move) => {
    if (stop) return -1;
    const dice = state.board[face - 1];
    const mine = dice[state.seat];
    const rival = dice.reduce(
      (most, n, seat) => (seat === state.seat ? most : Math.max(most, n)),
      0,
    );
    const gain = Math.sign(mine + count - rival) - Math.sign(mine - rival);
    return (gain * (state.prizes[face - 1][0] ?? 0)) / count;
  };
  const legal = state.legal();
  const worths = legal.map(worth);
  return legal[worths.indexOf(Math.max(...worths))];
}

run(Mine);
