/** Lets one party sleep until another has news. */
export class Signal {
  private wake: (() => void) | undefined;

  next(): Promise<void> {
    return new Promise((resolve) => (this.wake = resolve));
  }

  raise(): void {
    this.wake?.();
    this.wake = undefined;
  }
}
