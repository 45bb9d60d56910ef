/** The class that an author fills in, and what it is shown. */

/** One object plays one game, so what it keeps in `this` belongs to that game. */
export abstract class Bot {
  /** @param seed This game's seed for the bot's own random choices. */
  constructor(readonly seed: number) {}

  /** Runs once a process, before any game and on the start-up clock. */
  static setup(rules: Rules, clock: Clock): void | Promise<void> {}

  /** Chooses one of `turn.legal`. An exception forfeits this game only. */
  abstract act(turn: TimedTurn): Move;

  /** Runs when this object's game is over. */
  end(result: Result): void {}
}

export type BotClass = (new (seed: number) => Bot) & Pick<typeof Bot, "setup">;

/** Place `count` dice that show `face` on that casino, then end the turn if `stop`. */
export interface Move {
  face: number;
  count: number;
  stop: boolean;
}

/** A position with a throw to place: everything public, and nothing else. */
export interface Turn {
  rules: Rules;
  /** From 0. */
  seat: number;
  /** From 1. */
  round: number;
  /** How many dice show each face: `roll[face - 1]`. */
  roll: number[];
  /** Sorted by face, then count, then stop. There is at least one. */
  legal: Move[];
  /** Dice placed: `board[face - 1][seat]`. Neutral dice come after the last seat. */
  board: number[][];
  /** The cards on each casino, highest first: `prizes[face - 1]`. */
  prizes: number[][];
  /** By seat: the dice that it may still place this round, those just thrown included. */
  held: number[];
  /** By seat. */
  money: number[];
  /** By seat. */
  cardsWon: number[];
  /** The cards that have not been dealt yet, lowest first. */
  unseen: number[];
  /** The cards that went under the pile, in the order in which they follow `unseen`. */
  returned: number[];
  /** How many of `roll` are neutral. */
  neutralRoll: number[];
  /** How many of `held` are neutral. */
  neutralHeld: number[];
}

/** What `act` is given. */
export interface TimedTurn extends Turn {
  /** The seconds that this move may take, bank included. See `elapsed`. */
  timeLeft: number;
}

export interface Rules {
  /** "standard", "single-throw" or "classic". */
  name: string;
  seats: number;
  rounds: number;
  /** Every card in the game, lowest first. */
  deck: number[];
  passLeftovers: boolean;
  neutralDice: boolean;
}

/** Time limits, in seconds. */
export interface Clock {
  startup: number;
  /** The allowance for each decision. */
  move: number;
  /** The reserve for overruns in each game. */
  bank: number;
}

/** How a game ended. */
export interface Result {
  /** By seat. */
  money: number[];
  winners: number[];
  /** The reason if this bot forfeited, and otherwise empty. */
  fault: string;
}
