import { Slice } from '@cinnabar/bytes';
import { type Database, type HashValue, Type, type ValueRef } from '@cinnabar/keyspace';
import { NULL } from '@cinnabar/structures';

/** What BY or GET names for each element: `#` for itself, `prefix*suffix` for a string, `prefix*suffix->field` in a hash. */
export class KeyPattern {
  private readonly isSelf: boolean;
  readonly hasStar: boolean;
  private readonly prefix: Slice;
  private readonly suffix: Slice;
  private readonly field: Slice | undefined;
  private key = new Slice();
  private hash: ValueRef | undefined;

  constructor(pattern: string) {
    // As in Redis, nothing after a zero byte is special.
    const visible = pattern.split('\0', 1)[0]!;
    const star = visible.indexOf('*');
    const arrow = visible.indexOf('->', star);
    const hasField = arrow !== -1 && arrow + 2 < visible.length;
    this.isSelf = visible === '#';
    this.hasStar = star !== -1;
    this.prefix = Slice.fromText(pattern.slice(0, star));
    this.suffix = Slice.fromText(pattern.slice(star + 1, hasField ? arrow : undefined));
    this.field = hasField ? Slice.fromText(pattern.slice(arrow + 2)) : undefined;
  }

  /** Good until the next lookup. A key of another type counts as missing. */
  lookUp(db: Database, element: Slice): Slice | undefined {
    if (!this.hasStar) return this.isSelf ? element : undefined;
    const entry = db.read(this.keyFor(element));
    if (entry === NULL || !db.holds(entry, this.field === undefined ? Type.String : Type.Hash)) return undefined;
    if (this.field === undefined) return db.strings.bytesOf(entry);
    // The pool would make a cursor for each element.
    this.hash ??= db.keyspace.values.createRef(Type.Hash);
    return (db.keyspace.values.point(this.hash, entry).cursor as HashValue).get(this.field);
  }

  private keyFor(element: Slice): Slice {
    const { prefix, suffix } = this;
    const length = prefix.length + element.length + suffix.length;
    if (length >= this.key.view.byteLength) this.key = Slice.of(Buffer.allocUnsafe(length + 64));
    const { view } = this.key;
    prefix.copyTo(view, 0);
    element.copyTo(view, prefix.length);
    suffix.copyTo(view, length - suffix.length);
    return this.key.set(view, 0, length);
  }
}
