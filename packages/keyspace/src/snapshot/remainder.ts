/** The part of a large value that a snapshot has still to write, while commands go on changing that value. */
export interface Remainder {
  /** Writes some tens of microseconds' worth. Returns whether that was the last. */
  step(): boolean;
  /** Keeps what it needs of a part that is about to be changed or freed; see `ValueRef.willChange`. */
  preserve(part: number): void;
  /** Frees what it has kept, in place of the remaining steps. */
  abandon(): void;
}

export function finish(remainder: Remainder | undefined): void {
  while (remainder?.step() === false);
}

/** The same remainder, which calls `end` after its last step. */
export function followedBy(remainder: Remainder, end: () => void): Remainder {
  return {
    step() {
      const isLast = remainder.step();
      if (isLast) end();
      return isLast;
    },
    preserve: (part) => remainder.preserve(part),
    abandon: () => remainder.abandon(),
  };
}
