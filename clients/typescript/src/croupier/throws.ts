/** Throws of dice, drawn at random or listed. */

export const HAND = 8;

/** How many dice show each face: `roll[face - 1]`. */
export type Roll = readonly number[];

export const NO_DICE: Roll = [0, 0, 0, 0, 0, 0];

export interface Throw {
  readonly roll: Roll;
  readonly chance: number;
}

const listed: Throw[][] = [[{ roll: NO_DICE, chance: 1 }]];

/** Every roll of 0 to 8 dice, with its probability. */
export function throws(dice: number): readonly Throw[] {
  return (listed[dice] ??= throws(dice - 1).flatMap(({ roll, chance }) => {
    // Each roll arises once, as the new die is never below the highest face so far.
    const highest = Math.max(roll.findLastIndex(Boolean), 0);
    return [0, 1, 2, 3, 4, 5].slice(highest).map((face) => ({
      roll: roll.with(face, roll[face] + 1),
      chance: (chance * dice) / (6 * (roll[face] + 1)),
    }));
  }));
}

/** A small, quick source of random numbers. Unlike `Math.random`, it takes a seed. */
export class Rng {
  private state: number;

  constructor(seed: number) {
    this.state = seed | 0;
  }

  /** A whole number from 0 to `limit - 1`. `limit` is at most 2 ** 32. */
  below(limit: number): number {
    // A Weyl sequence, through MurmurHash3's finaliser.
    let bits = (this.state = (this.state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return Math.floor((((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32) * limit);
  }

  roll(dice: number): Roll {
    if (dice === 0) return NO_DICE;
    const roll = [0, 0, 0, 0, 0, 0];
    while (dice-- > 0) roll[this.below(6)]++;
    return roll;
  }
}
