/** What `rdb-key-save-delay` or `key-load-delay` adds to so many keys. A negative setting is a fraction: -4 is 1/4. */
export function delayMsFor(keyCount: number, microseconds: number): number {
  return (keyCount * (microseconds < 0 ? -1 / microseconds : microseconds)) / 1000;
}
