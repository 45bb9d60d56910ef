/** The forward model. Chance is an input: nothing here is random by itself. */

import type { Move, Rules, Turn } from "./bot";
import { HAND, NO_DICE, Rng, Roll } from "./throws";

/** "classic" deals to a casino until it holds this much. */
const CLASSIC_MINIMUM = 50_000;

/** By face, count and stop. */
const MOVES: readonly Move[] = Array.from({ length: 6 * 32 }, (_, index) =>
  Object.freeze({ face: (index >> 5) + 1, count: (index >> 1) & 15, stop: index % 2 === 1 }),
);

/**
 * A game in progress. Alternate `apply` and a throw until `over`.
 *
 * Read the fields; do not change them. They mean what those of `Turn` do. Copies share their lists,
 * so a move replaces those that it changes. A call that the rules do not allow throws an Error.
 */
export class State {
  readonly rules: Rules;
  seat: number;
  round: number;
  over = false;
  /** All 0 when a throw is due. */
  roll: Roll;
  neutralRoll: Roll;
  readonly board: (readonly number[])[];
  prizes: readonly (readonly number[])[];
  readonly held: number[];
  neutralHeld: readonly number[];
  money: readonly number[];
  cardsWon: readonly number[];

  private readonly standard: boolean;
  private readonly classic: boolean;
  /** Neutral dice to throw for no seat. */
  private spare = 0;
  /** From the top down. Nobody has seen the first `hidden` cards. */
  private pile: readonly number[];
  private hidden: number;

  /** A turn's position, or a copy. It deals the unseen cards in the turn's order, until `shuffle`. */
  constructor(from: Turn | State) {
    this.rules = from.rules;
    this.seat = from.seat;
    this.round = from.round;
    this.roll = from.roll;
    this.neutralRoll = from.neutralRoll;
    this.board = from.board.slice();
    this.prizes = from.prizes;
    this.held = from.held.slice();
    this.neutralHeld = from.neutralHeld;
    this.money = from.money;
    this.cardsWon = from.cardsWon;
    this.standard = from.rules.name === "standard";
    this.classic = from.rules.name === "classic";
    if (from instanceof State) {
      this.over = from.over;
      this.spare = from.spare;
      this.pile = from.pile;
      this.hidden = from.hidden;
    } else {
      this.pile = from.unseen.concat(from.returned);
      this.hidden = from.unseen.length;
    }
  }

  copy(): State {
    return new State(this);
  }

  /** Puts the unseen cards in a random order. */
  shuffle(rng: Rng): void {
    const pile = this.pile.slice();
    for (let card = 1; card < this.hidden; card++) {
      const other = rng.below(card + 1);
      [pile[card], pile[other]] = [pile[other], pile[card]];
    }
    this.pile = pile;
  }

  /** Sorted, and empty when a throw is due. */
  legal(): Move[] {
    const moves = [];
    for (let casino = 0; casino < 6; casino++) {
      const shown = this.roll[casino];
      for (let count = this.classic ? Math.max(shown, 1) : 1; count <= shown; count++) {
        moves.push(MOVES[casino * 32 + count * 2]);
        if (this.mayStop(count)) moves.push(MOVES[casino * 32 + count * 2 + 1]);
      }
    }
    return moves;
  }

  /** A round's last move also pays out and deals. */
  apply(move: Move): void {
    const { face, count, stop } = move;
    const shown = this.roll[face - 1];
    const placeable = count >= 1 && (this.classic ? count === shown : count <= shown);
    if (!placeable || !Number.isInteger(count) || (stop && !this.mayStop(count))) {
      throw new Error(`illegal move ${JSON.stringify(move)} for the roll ${this.roll}`);
    }
    const dice = this.board[face - 1].slice();
    const neutral = this.neutralRoll[face - 1];
    if (neutral > 0) {
      dice[this.rules.seats] += neutral;
      this.neutralHeld = this.neutralHeld.with(this.seat, this.neutralHeld[this.seat] - neutral);
    }
    dice[this.seat] += count - neutral;
    this.board[face - 1] = dice;
    this.held[this.seat] -= count;
    this.roll = this.neutralRoll = NO_DICE;
    if (stop || this.held[this.seat] === 0 || !this.standard) this.endTurn();
  }

  /** How many dice the next throw has. */
  toThrow(): { own: number; neutral: number } {
    const neutral = this.spare || this.neutralHeld[this.seat];
    return { own: this.spare ? 0 : this.held[this.seat] - neutral, neutral };
  }

  /**
   * Supplies the dice that `toThrow` asks for. Spare neutral dice (three seats) go straight to the
   * board, and another throw is due.
   */
  throw(own: Roll, neutral: Roll = NO_DICE): void {
    const due = this.toThrow();
    if (this.over || this.roll !== NO_DICE) throw new Error("no throw is due");
    if (sum(own) !== due.own || sum(neutral) !== due.neutral) {
      throw new Error(`the throw must have ${due.own} own and ${due.neutral} neutral dice`);
    }
    if (this.spare) {
      neutral.forEach((dice, casino) => {
        this.board[casino] = this.board[casino].with(this.rules.seats, dice);
      });
      this.spare = 0;
    } else {
      this.roll = due.neutral ? own.map((dice, face) => dice + neutral[face]) : own;
      this.neutralRoll = neutral;
    }
  }

  /** Throws with `rng`, so that a move is due. */
  throwRandom(rng: Rng): void {
    do {
      const { own, neutral } = this.toThrow();
      this.throw(rng.roll(own), rng.roll(neutral));
    } while (this.roll === NO_DICE);
  }

  /** The seats that win, once the game is over. */
  winners(): number[] {
    if (!this.over) throw new Error("the game is not over");
    const tieBreak = (seat: number) =>
      this.classic ? this.cardsWon[seat] : sum(this.board.map((dice) => dice[seat]));
    const richest = [...this.money.keys()].filter((s) => this.money[s] === Math.max(...this.money));
    return richest.filter((seat) => tieBreak(seat) === Math.max(...richest.map(tieBreak)));
  }

  private get sharedPool(): boolean {
    return this.standard ? this.rules.passLeftovers : !this.classic;
  }

  private mayStop(count: number): boolean {
    return this.standard && count < this.held[this.seat];
  }

  private endTurn(): void {
    const { held, seat, rules } = this;
    let next = (seat + 1) % rules.seats;
    if (!this.classic) {
      // Each seat has one turn a round.
      if (this.sharedPool && next !== (this.round - 1) % rules.seats) held[next] = held[seat];
      held[seat] = 0;
    }
    if (sum(held) > 0) {
      while (held[next] === 0) next = (next + 1) % rules.seats;
      this.seat = next;
      return;
    }
    this.payOut();
    this.over = this.round === rules.rounds || !this.deal();
    if (!this.over) this.startRound();
  }

  private payOut(): void {
    const money = this.money.slice();
    const cardsWon = this.cardsWon.slice();
    const returned: number[] = [];
    this.prizes = this.prizes.map((cards, casino) => {
      const dice = this.board[casino];
      let count = Math.max(...dice);
      for (const card of cards) {
        // In "classic" equal counts cancel. Otherwise a tie at the top pays nobody.
        while (this.classic && count > 0 && onlyHolder(dice, count) < 0) count--;
        const taker = onlyHolder(dice, count--);
        if (taker >= 0 && taker < money.length) {
          money[taker] += card;
          cardsWon[taker]++;
        } else if (this.classic) {
          returned.push(card);
        } else {
          return cards;
        }
      }
      return [];
    });
    this.money = money;
    this.cardsWon = cardsWon;
    if (returned.length > 0) this.pile = this.pile.concat(returned);
  }

  /** Fills the casinos while the pile lasts, and says whether any of them has a card. */
  private deal(): boolean {
    const minimum = this.classic ? CLASSIC_MINIMUM : 1;
    let dealt = 0;
    this.prizes = this.prizes.map((lying) => {
      const cards = lying.slice();
      while (sum(cards) < minimum && dealt < this.pile.length) cards.push(this.pile[dealt++]);
      return cards.length > 1 ? cards.sort((a, b) => b - a) : cards;
    });
    this.pile = this.pile.slice(dealt);
    this.hidden = Math.max(this.hidden - dealt, 0);
    return this.prizes.some((cards) => cards.length > 0);
  }

  private startRound(): void {
    const { seats, neutralDice } = this.rules;
    const neutral = neutralDice ? Math.floor(HAND / seats) : 0;
    this.seat = this.round++ % seats;
    this.spare = neutralDice ? HAND % seats : 0;
    this.board.fill(this.board[0].map(() => 0));
    this.neutralHeld = this.held.map(() => neutral);
    this.held.fill(this.sharedPool ? 0 : HAND + neutral);
    this.held[this.seat] = HAND + neutral;
  }
}

/** The one colour that has `count` dice, if that is more than none, or else -1. */
function onlyHolder(dice: readonly number[], count: number): number {
  const colour = dice.indexOf(count);
  return count > 0 && dice.indexOf(count, colour + 1) < 0 ? colour : -1;
}

function sum(numbers: readonly number[]): number {
  let total = 0;
  for (let i = 0; i < numbers.length; i++) total += numbers[i];
  return total;
}
