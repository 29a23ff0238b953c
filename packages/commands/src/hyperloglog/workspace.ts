/** What the HyperLogLog commands share: their setting, their buffers, and reading and storing the strings. */
import type { Slice } from '@cinnabar/bytes';
import { parameter } from '@cinnabar/config';
import { type Kernel, ReplyError } from '@cinnabar/kernel';
import type { Database } from '@cinnabar/keyspace';
import { HyperLogLogEditor, isHyperLogLog, NULL, type Pointer, Registers } from '@cinnabar/structures';

export const sparseMaxBytes = parameter.memory({
  name: 'hll-sparse-max-bytes',
  default: 3000,
  summary: 'The largest HyperLogLog kept in the sparse encoding.',
});

export const CORRUPT = new ReplyError('INVALIDOBJ Corrupted HLL object detected');
const NOT_A_HYPERLOGLOG = new ReplyError('WRONGTYPE Key is not a valid HyperLogLog string value.');

export function hyperLogLogOf(db: Database, entry: Pointer): Slice {
  const bytes = db.strings.bytesOf(entry);
  if (!isHyperLogLog(bytes)) throw NOT_A_HYPERLOGLOG;
  return bytes;
}

export class Workspace {
  mostSparseBytes = 0;
  private madeEditor: HyperLogLogEditor | undefined;
  private madeRegisters: Registers | undefined;

  constructor({ config, everySecond }: Kernel) {
    config.watch(sparseMaxBytes, (bytes) => {
      this.mostSparseBytes = bytes;
    });
    everySecond.add(() => this.madeEditor?.close());
  }

  get registers(): Registers {
    this.madeRegisters ??= new Registers();
    return this.madeRegisters;
  }

  /** An editor on the entry's HyperLogLog, or for NULL on an empty one. */
  edit(db: Database, entry: Pointer): HyperLogLogEditor {
    this.madeEditor ??= new HyperLogLogEditor();
    const stored = entry === NULL ? undefined : hyperLogLogOf(db, entry);
    if (!this.madeEditor.open(stored, this.mostSparseBytes)) throw CORRUPT;
    return this.madeEditor;
  }
}

export function save(db: Database, key: Slice, entry: Pointer, { bytes, isDraft }: HyperLogLogEditor): void {
  if (!isDraft) return;
  const { view, start } = db.strings.resize(key, entry, bytes.length, true);
  bytes.copyTo(view, start);
}
