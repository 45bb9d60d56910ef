import { Bot, Clock, Move, Rules, TimedTurn, run } from "./croupier";

/** One object plays one game. Draw random numbers from `this.seed` to play repeatably. */
class Mine extends Bot {
  /** Runs once, before any game and on the start-up clock: load models here. */
  static override async setup(rules: Rules, clock: Clock) {}

  /** Chooses one of `turn.legal`: here, the most dice on the best prize. */
  act(turn: TimedTurn): Move {
    const worth = (move: Move) => move.count * (turn.prizes[move.face - 1][0] ?? 0);
    return turn.legal
      .filter((move) => !move.stop)
      .reduce((best, move) => (worth(move) > worth(best) ? move : best));
  }
}

run(Mine);
