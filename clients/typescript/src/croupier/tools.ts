/** The bot's parameters, and the clock and note of the move that it is choosing. */

const params: Record<string, unknown> = JSON.parse(process.env.CROUPIER_PARAMS?.trim() || "{}");

/** The parameter of this name, or else `fallback`. One of another `typeof` throws a TypeError. */
export function param(name: string, fallback: number): number;
export function param(name: string, fallback: string): string;
export function param(name: string, fallback: boolean): boolean;
export function param<T>(name: string, fallback: T): T;
export function param(name: string, fallback: unknown): unknown {
  const value = Object.hasOwn(params, name) ? params[name] : fallback;
  if (typeof value !== typeof fallback) {
    throw new TypeError(`CROUPIER_PARAMS: ${name} must be of type ${typeof fallback}`);
  }
  return value;
}

/** Keeps 200 characters with the move that `act` is choosing, in place of an earlier note. */
export function note(text: string): void {
  current.note = String(text);
}

/** The seconds charged to this move so far, to compare with `turn.timeLeft`. */
export function elapsed(): number {
  current.timed = true;
  return current.read() - current.since;
}

/** Its clock is the referee's: the process's CPU time, or for a remote bot wall time. */
export const current = {
  note: "",
  /** A reply's moves share its time, so a bot that watches the clock sends each move alone. */
  timed: false,
  remote: false,
  since: 0,

  restart(): void {
    this.since = this.read();
  },

  read(): number {
    if (this.remote) return performance.now() / 1e3;
    const { user, system } = process.cpuUsage();
    return (user + system) / 1e6;
  },
};
