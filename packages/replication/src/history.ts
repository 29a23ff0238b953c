import { randomBytes } from 'node:crypto';
import { Hook } from '@cinnabar/kernel';
import { Backlog } from './backlog.ts';

const NO_ID = '0'.repeat(40);

export const randomId = (): string => randomBytes(20).toString('hex');

/** A point in a history: data with the same id and offset is the same data. */
export interface Position {
  readonly id: string;
  readonly offset: number;
}

/**
 * Which stream of writes the data comes from, and how far into it the data is. A server that goes its own way, as when
 * it is promoted, takes a new id and remembers where it left the old one, so that others can follow it without a full sync.
 */
export class History implements Position {
  id = randomId();
  offset = 0;
  previousId = NO_ID;
  /** The last offset that belongs to `previousId`, or -2, which Redis shows as -1. */
  previousEnd = -2;
  /** Where the data stood at this server's last restarts, the latest last. They are kept in its files. */
  departures: readonly Position[] = [];
  /** Without one nothing is being counted, and the position means nothing. */
  backlog: Backlog | undefined;
  /** Bytes have been added. They are good until the listener returns. */
  readonly grew = new Hook<Buffer>();
  /** The id has changed, or the stream has started again elsewhere. Replicas have to ask anew. */
  readonly forked = new Hook();
  private backlogBytes = 0;

  setBacklogSize(bytes: number): void {
    this.backlogBytes = bytes;
    this.backlog?.resize(bytes);
  }

  /** Starts counting from `position`, with no past. */
  restartAt({ id, offset }: Position): void {
    this.offset = offset;
    this.backlog = new Backlog();
    this.backlog.resize(this.backlogBytes);
    this.rename(id);
  }

  /** Goes on under another id. */
  continueAs(id: string): void {
    this.previousId = this.id;
    this.previousEnd = this.offset;
    this.id = id;
    this.forked.emit();
  }

  /** Makes sure that nobody takes the data for that of any earlier position. */
  forgetPast(): void {
    this.departures = [];
    this.rename(randomId());
  }

  stopCounting(): void {
    this.backlog = undefined;
    this.forgetPast();
  }

  append(bytes: Buffer): void {
    this.offset += bytes.length;
    this.backlog?.append(bytes);
    this.grew.emit(bytes);
  }

  /** What has happened since `position`, or undefined if that is not on this history or is too long ago. */
  since({ id, offset }: Position): Iterable<Buffer> | undefined {
    const isOnHistory = id === this.id || (id === this.previousId && offset <= this.previousEnd);
    const missedBytes = this.offset - offset;
    return isOnHistory && missedBytes >= 0 && missedBytes <= (this.backlog?.length ?? -1)
      ? this.backlog!.last(missedBytes)
      : undefined;
  }

  private rename(id: string): void {
    this.id = id;
    this.previousId = NO_ID;
    this.previousEnd = -2;
    this.forked.emit();
  }
}
