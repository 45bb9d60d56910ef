/** Write a Las Vegas bot: extend `Bot`, define `act`, and call `run`. */
export { Bot } from "./bot";
export type { Clock, Move, Result, Rules, Turn } from "./bot";
export { run } from "./client";
