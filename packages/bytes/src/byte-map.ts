import { hashOf } from './hash.ts';
import type { Slice } from './slice.ts';

interface Node<Value> {
  readonly key: Slice;
  value: Value | undefined;
  next: Node<Value> | undefined;
}

/**
 * A map from byte strings to objects, for bookkeeping such as channels and watched keys. A lookup makes no string,
 * and a key is copied when it is first set. It lives on the V8 heap, so it is not for users' data.
 */
export class ByteMap<Value> {
  size = 0;
  private readonly chains = new Map<number, Node<Value>>();

  get(key: Slice): Value | undefined {
    return this.size === 0 ? undefined : this.find(key)?.value;
  }

  set(key: Slice, value: Value): void {
    const node = this.find(key);
    if (node === undefined) this.insert(key.clone(), value);
    else node.value = value;
  }

  /** Adds a key that the map does not have, without copying it: it must stay as it is until it is deleted. */
  insert(key: Slice, value: Value): void {
    const hash = hashOf(key);
    this.chains.set(hash, { key, value, next: this.chains.get(hash) });
    this.size++;
  }

  delete(key: Slice): boolean {
    const node = this.find(key);
    if (node === undefined) return false;
    const hash = hashOf(key);
    let before = this.chains.get(hash)!;
    if (before !== node) {
      while (before.next !== node) before = before.next!;
      before.next = node.next;
    } else if (node.next !== undefined) this.chains.set(hash, node.next);
    else this.chains.delete(hash);
    // The Map's discarded tables keep the node until a full collection.
    node.value = undefined;
    this.size--;
    return true;
  }

  clear(): void {
    this.chains.clear();
    this.size = 0;
  }

  /** The keys are the map's own copies, and may be kept. Deleting the current one is safe. */
  *[Symbol.iterator](): IterableIterator<[key: Slice, value: Value]> {
    for (const first of this.chains.values()) {
      for (let node: Node<Value> | undefined = first; node !== undefined; node = node.next) {
        if (node.value !== undefined) yield [node.key, node.value];
      }
    }
  }

  private find(key: Slice): Node<Value> | undefined {
    let node = this.chains.get(hashOf(key));
    while (node !== undefined && !node.key.equals(key)) node = node.next;
    return node;
  }
}
