// Tests the forward model against Croupier's own rules: croupier vectors | node dist/conformance.js

import { createInterface } from "node:readline";

import type { Rules, Turn } from "./croupier/bot";
import { State } from "./croupier/state";
import { throws } from "./croupier/throws";

let rules: Rules;
let state: State;
let games = 0;

function readTurn(line: number[]): Turn {
  const take = (count: number) => line.splice(0, count);
  const cards = () => take(line.shift()!);
  const { seats, neutralDice } = rules;
  return {
    rules,
    seat: line.shift()!,
    round: line.shift()!,
    held: take(seats),
    neutralHeld: take(seats),
    money: take(seats),
    cardsWon: take(seats),
    board: Array.from({ length: 6 }, () => take(seats + Number(neutralDice))),
    prizes: Array.from({ length: 6 }, cards),
    roll: take(6),
    neutralRoll: take(6),
    unseen: cards(),
    returned: cards(),
    legal: [],
  };
}

/** Takes what it needs from the line. What it returns must equal the rest. */
function replay(word: string, name: string, line: number[]): number[] | undefined {
  switch (word) {
    case "throws": {
      const dice = line.shift()!;
      return throws(dice).flatMap(({ roll, chance }) => [...roll, Math.round(chance * 6 ** dice)]);
    }
    case "rules": {
      const [, seats, rounds, pass, neutral] = line.splice(0);
      rules = { name, seats, rounds, deck: [], passLeftovers: !!pass, neutralDice: !!neutral };
      games++;
      return;
    }
    case "turn":
      state = new State(readTurn(line));
      return;
    case "legal":
      return state.legal().flatMap(({ face, count, stop }) => [face, count, Number(stop)]);
    case "illegal": {
      const [face, count, stop] = line.splice(0);
      try {
        state.apply({ face, count, stop: !!stop });
        return [face, count];
      } catch {
        return;
      }
    }
    case "move": {
      const [face, count, stop] = line.splice(0);
      const other = state.copy();
      state.apply({ face, count, stop: !!stop });
      other.apply(other.legal()[0]); // What a copy does must not show.
      return;
    }
    case "due":
      return [state.seat, state.toThrow().own, state.toThrow().neutral];
    case "throw":
      state.throw(line.splice(0, 6), line.splice(0, 6));
      return;
    case "state":
      return [
        ...[state.seat, state.round, ...state.held, ...state.neutralHeld],
        ...[...state.money, ...state.cardsWon, ...state.board.flat()],
        ...state.prizes.flatMap((cards) => [cards.length, ...cards]),
      ];
    case "winners":
      return state.winners();
    case "end":
      return [games];
  }
}

let number = 0;
createInterface(process.stdin)
  .on("line", (text) => {
    const words = text.split(" ");
    const line = words.slice(1).map(Number);
    const found = replay(words[0], words[1], line) ?? [];
    number++;
    if (found.length !== line.length || found.some((value, i) => value !== line[i])) {
      throw new Error(`line ${number}: expected ${text}, found ${found.join(" ")}`);
    }
    if (words[0] === "end") {
      console.log(`${games} games agree`);
      process.exit(0);
    }
  })
  .on("close", () => {
    throw new Error("the vectors stop before their last line");
  });
