import type { Kernel } from '@cinnabar/kernel';
import { finish, touchEntries, type Walk } from '@cinnabar/keyspace';
import { Codecs, RdbEncoder, RdbWriter, type SnapshotEncoder, type SnapshotPurpose } from '@cinnabar/rdb';
import type { Pointer } from '@cinnabar/structures';
import { Checksum } from './checksum.ts';
import { Snapshot, type SnapshotSink } from './snapshot.ts';

const BLOCK_BYTES = 2 ** 18;
const ENTRIES_A_GATHERING = 512;

/** Takes a server's snapshots, of which one runs at a time. */
export class Snapshots {
  current: Snapshot | undefined;
  private readonly holds = new Set<object>();
  private readonly kernel: Kernel;
  private readonly waiting = new Set<() => void>();
  private lastWalk: Walk | undefined;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    kernel.lifecycle.stopping.add(() => this.current?.abort());
  }

  get isFree(): boolean {
    return this.current === undefined && this.holds.size === 0;
  }

  /** Keeps any other from starting, as when data is being loaded, until the function that it returns is called. */
  hold(): () => void {
    const release = (): void => {
      if (this.holds.delete(release)) this.wake();
    };
    this.holds.add(release);
    return release;
  }

  /** Calls `task` between commands, at the first moment when it may start one. Returns a function that cancels it. */
  whenFree(task: () => void): () => void {
    this.waiting.add(task);
    this.wake();
    return () => this.waiting.delete(task);
  }

  private wake(): void {
    if (this.waiting.size === 0 || this.kernel.lifecycle.hasStopped) return;
    this.kernel.dispatcher.afterCommand(() => {
      for (const task of this.waiting) if (this.isFree && this.waiting.delete(task)) task();
    });
    // If no command is running, this is what ends a unit of work.
    this.kernel.after(0, () => {});
  }

  /**
   * Call it from `whenFree`, or from a command outside EXEC while `isFree`. The snapshot holds exactly what the effect
   * stream has handed over by the time that this returns, and the rest of the stream can be read on its own.
   */
  start(purpose: SnapshotPurpose, sink: SnapshotSink, encoder?: SnapshotEncoder): Snapshot {
    const { kernel } = this;
    while (this.lastWalk?.isOver === false) this.lastWalk.step();
    kernel.effects.restart();
    this.current = new Snapshot(kernel, purpose, encoder ?? new RdbEncoder(kernel.get(Codecs), purpose), sink, () => {
      this.current = undefined;
      this.wake();
    });
    this.lastWalk = this.current.walk;
    return this.current;
  }

  /** Writes a whole snapshot before it returns. Nothing changes meanwhile, so it does not disturb one that is running. */
  writeNow(write: (bytes: Buffer) => void, otherEncoder?: SnapshotEncoder, { omitsKeys = false } = {}): void {
    const { config, effects, pool } = this.kernel;
    const codecs = this.kernel.get(Codecs);
    const encoder = otherEncoder ?? new RdbEncoder(codecs, 'save');
    const checksum = new Checksum(config, encoder);
    const pour = ({ block, length }: RdbWriter): void => {
      checksum.add(block.view, length);
      write(block.bytes.subarray(0, length));
      pool.give(block);
    };
    const writer = new RdbWriter(codecs.compressor, (_, bytes) => {
      pour(writer);
      writer.continueIn(pool.take(Math.max(bytes, BLOCK_BYTES)));
    });
    effects.flush();
    encoder.begin(writer);
    const entries: Pointer[] = [];
    for (const { index, keys, size } of omitsKeys ? [] : codecs.keyspace.databases) {
      for (let cursor = 0, left = size; left > 0; left -= entries.length) {
        entries.length = 0;
        cursor = keys.table.scan(cursor, ENTRIES_A_GATHERING, entries);
        touchEntries(codecs.keyspace.arena, entries);
        for (let i = 0; i < entries.length; i++) finish(encoder.entry(writer, index, entries[i]!));
      }
    }
    encoder.end(writer);
    pour(writer);
    write(checksum.bytes);
  }
}
