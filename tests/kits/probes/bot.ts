import { Bot, Clock, Move, Result, Rules, Turn, run } from "./croupier";

const PAUSE = Number(process.env.PROBE_PAUSE_MS ?? 0);
let rules: Rules;

class Probe extends Bot {
  private turns = 0;

  static override async setup(given: Rules, clock: Clock) {
    await new Promise((resolve) => setTimeout(resolve, 50 * PAUSE));
    rules = given;
    console.error(`set up ${Math.round(1000 * clock.move)}`);
  }

  act(turn: Turn): Move {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE); // Blocks, as thinking does.
    if (++this.turns === 3 && this.seed % 4 === 0 && !PAUSE) throw new Error("third turn");
    const digest = [
      [this.seed, rules.name.length, rules.seats, rules.rounds, ...rules.deck],
      [+rules.passLeftovers, +rules.neutralDice, turn.seat, turn.round, ...turn.roll],
      turn.board.flatMap((dice, casino) => [...dice, ...turn.prizes[casino], 0]),
      [...turn.held, ...turn.money, ...turn.cardsWon, ...turn.unseen, ...turn.returned],
      [...turn.neutralRoll, ...turn.neutralHeld],
    ]
      .flat()
      .reduce((total, number) => (31 * total + number) % 1_000_003, 0);
    return turn.legal[digest % turn.legal.length];
  }

  override end({ money, winners, fault }: Result) {
    console.error(`end ${this.seed} ${money[0]} ${winners.length} ${fault ? 1 : 0}`);
  }
}

run(Probe);
