import { Bot, Clock, Move, Result, Rules, TimedTurn, elapsed, note, param, run } from "./croupier";

const PAUSE = Number(process.env.PROBE_PAUSE_MS ?? 0);
let rules: Rules;

function lag() {
  for (const until = performance.now() + param("lag", 0); performance.now() < until; );
}

class Probe extends Bot {
  private turns = 0;

  static override async setup(given: Rules, clock: Clock) {
    await new Promise((resolve) => setTimeout(resolve, 50 * PAUSE));
    rules = given;
    console.error(`set up ${Math.round(1000 * clock.move)}`);
  }

  constructor(seed: number) {
    super(seed);
    lag();
    console.error(`new ${seed}`);
  }

  act(turn: TimedTurn): Move {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE); // Blocks, as thinking does.
    const spend = param("spend", 0);
    while (spend && elapsed() < spend * turn.timeLeft);
    if (param("noting", false)) {
      note("replaced");
      const times = [turn.timeLeft, elapsed()].map((seconds) => Math.round(1000 * seconds));
      note(`${times.join(" ")} ${param("text", "")}`);
    }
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
    lag();
    console.error(`end ${this.seed} ${money[0]} ${winners.length} ${fault ? 1 : 0}`);
  }
}

run(Probe);
