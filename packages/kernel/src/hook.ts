/** An event that features listen to. Emitting one that has no listeners costs a length check. */
export class Hook<A = void, B = void, C = void> {
  /** Replaced, never changed, so that a listener may add or remove listeners. */
  private listeners: readonly ((a: A, b: B, c: C) => unknown)[] = [];

  get isHeard(): boolean {
    return this.listeners.length > 0;
  }

  /** Returns a function that removes the listener. */
  add(listener: (a: A, b: B, c: C) => unknown): () => void {
    this.listeners = [...this.listeners, listener];
    return () => {
      this.listeners = this.listeners.filter((other) => other !== listener);
    };
  }

  /** Returns a function that turns the listener on or off. It starts off, when it costs nothing. */
  switchable(listener: (a: A, b: B, c: C) => unknown): (isOn: boolean) => void {
    let remove: (() => void) | undefined;
    return (isOn) => {
      remove?.();
      remove = isOn ? this.add(listener) : undefined;
    };
  }

  emit(a: A, b: B, c: C): void {
    const { listeners } = this;
    for (let i = 0; i < listeners.length; i++) listeners[i]!(a, b, c);
  }

  /** Awaits each listener before it calls the next, and stops at one that throws. */
  async emitInTurn(a: A, b: B, c: C): Promise<void> {
    for (const listener of this.listeners) await listener(a, b, c);
  }
}
