/** Turns a batch of many games' turns into calls of one `act` at a time. */

import { inspect } from "node:util";

import type { Moves } from "../generated/croupier/v1/Moves";
import type { Result__Output } from "../generated/croupier/v1/Result";
import type { Turn__Output } from "../generated/croupier/v1/Turn";
import type { Bot, BotClass, Clock, Move, Rules, Turn } from "./bot";

// These keep a reply under the server's limit on the size of a message.
const MAX_FAILURES = 50;
const MAX_MESSAGE = 2000;

/** The games that a process has open, with one bot object each. */
export class Games {
  private readonly bots = new Map<number, Bot>();
  private readonly replyEveryMs: number;

  constructor(
    private readonly botClass: BotClass,
    private readonly rules: Rules,
    clock: Clock,
  ) {
    this.replyEveryMs = Math.min(10, (clock.move * 1000) / 2);
  }

  /** The replies to a batch, each as soon as it is due. */
  *answer(turns: Turn__Output[]): Generator<Moves> {
    let reply = emptyReply();
    let since = performance.now();
    for (const turn of turns) {
      try {
        const move = this.act(turn);
        reply.games.push(turn.game);
        reply.faces.push(move.face);
        reply.counts.push(move.count);
        reply.stops.push(Boolean(move.stop));
      } catch (error) {
        const trace = inspect(error);
        console.error(trace);
        // The round trip mends a surrogate pair that the cut has split.
        const message = Buffer.from(trace.slice(0, MAX_MESSAGE)).toString();
        reply.failures.push({ game: turn.game, message });
      }
      const due = performance.now() - since >= this.replyEveryMs;
      if (due || turn === turns.at(-1) || reply.failures.length >= MAX_FAILURES) {
        yield reply;
        reply = emptyReply();
        since = performance.now();
      }
    }
  }

  finish(results: Result__Output[]): void {
    for (const { game, money, winners, faultMessage } of results) {
      try {
        this.bots.get(game)?.end({ money, winners, fault: faultMessage });
      } catch (error) {
        console.error(error);
      }
      this.bots.delete(game);
    }
  }

  private act(turn: Turn__Output): Move {
    const bot = this.bots.get(turn.game) ?? new this.botClass(turn.seed);
    this.bots.set(turn.game, bot);
    const move = bot.act(unpack(this.rules, turn));
    if (!isInt32(move?.face) || !isInt32(move?.count)) {
      throw new TypeError(`act must return one of turn.legal, not ${inspect(move)}`);
    }
    return move;
  }
}

function emptyReply(): Required<Moves> {
  return { games: [], faces: [], counts: [], stops: [], failures: [] };
}

function isInt32(value: unknown): boolean {
  return typeof value === "number" && value === (value | 0);
}

function unpack(rules: Rules, turn: Turn__Output): Turn {
  const colours = turn.board.length / 6;
  const neutral = rules.neutralDice;
  return {
    rules,
    seat: turn.seat,
    round: turn.round,
    roll: turn.roll,
    legal: turn.legalFaces.map((face, i) => ({
      face,
      count: turn.legalCounts[i],
      stop: turn.legalStops[i],
    })),
    board: turn.prizeCounts.map(() => turn.board.splice(0, colours)),
    prizes: turn.prizeCounts.map((cards) => turn.prizes.splice(0, cards)),
    held: turn.held,
    money: turn.money,
    cardsWon: turn.cardsWon,
    unseen: turn.unseen,
    returned: turn.returned,
    neutralRoll: neutral ? turn.neutralRoll : turn.roll.map(() => 0),
    neutralHeld: neutral ? turn.neutralHeld : turn.held.map(() => 0),
  };
}
