/** Write a Las Vegas bot: extend `Bot`, define `act`, and call `run`. */
export { Bot } from "./bot";
export type { Clock, Move, Result, Rules, TimedTurn, Turn } from "./bot";
export { run } from "./client";
export { State } from "./state";
export { Rng, throws } from "./throws";
export { elapsed, note, param } from "./tools";
