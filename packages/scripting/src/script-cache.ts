import { createHash } from 'node:crypto';
import { ByteMap, Slice } from '@cinnabar/bytes';
import type { Script } from './script.ts';

/** The limits on scripts that came by EVAL. One that came by SCRIPT LOAD stays until SCRIPT FLUSH. */
const MOST_EVICTABLE_SCRIPTS = 500;
const MOST_EVICTABLE_BYTES = 32 * 2 ** 20;
export const SHA_LENGTH = 40;
/** Up to this length, hashing a source as a key costs less than a call to Node for its SHA-1. */
const LONGEST_KEYED_SOURCE = 2048;

export function sha1Of(bytes: Buffer): string {
  return createHash('sha1').update(bytes).digest('hex');
}

interface Entry {
  readonly script: Script;
  readonly sha: Slice;
  readonly source: Slice;
  lastUse: number;
}

/** The compiled scripts, by SHA-1, and the short ones by source too. */
export class ScriptCache {
  bytes = 0;
  evictedCount = 0;
  private readonly bySha = new ByteMap<Entry>();
  private readonly bySource = new ByteMap<Entry>();
  private readonly evictable = new Set<Entry>();
  private evictableBytes = 0;
  /** Comparing with this costs less than hashing, and a pipeline tends to repeat a script. */
  private latest: Entry | undefined = undefined;
  private uses = 0;

  get size(): number {
    return this.bySha.size;
  }

  /** `sha` may be in either letter case. */
  findBySha(sha: Slice): Script | undefined {
    if (sha.length !== SHA_LENGTH) return undefined;
    if (this.latest?.sha.equals(sha)) return this.latest.script;
    return this.use(this.bySha.get(sha) ?? this.bySha.get(Slice.fromText(sha.toString().toLowerCase())));
  }

  findBySource(source: Slice): Script | undefined {
    return this.latest?.source.equals(source) ? this.latest.script : this.use(this.entryOf(source));
  }

  add(source: Slice, script: Script): Script {
    const entry = { script, sha: Slice.fromText(script.name), source: source.clone(), lastUse: 0 };
    while (this.evictable.size >= MOST_EVICTABLE_SCRIPTS || this.evictableBytes > MOST_EVICTABLE_BYTES) this.evict();
    this.bySha.set(entry.sha, entry);
    if (source.length <= LONGEST_KEYED_SOURCE) this.bySource.set(entry.source, entry);
    this.bytes += source.length;
    this.evictable.add(entry);
    this.evictableBytes += source.length;
    return this.use(entry)!;
  }

  /** Exempts a script from eviction. */
  keep(source: Slice): void {
    this.exempt(this.entryOf(source)!);
  }

  clear(): void {
    this.bySha.clear();
    this.bySource.clear();
    this.evictable.clear();
    this.bytes = this.evictableBytes = 0;
    this.latest = undefined;
  }

  private entryOf(source: Slice): Entry | undefined {
    if (source.length <= LONGEST_KEYED_SOURCE) return this.bySource.get(source);
    return this.bySha.get(Slice.fromText(sha1Of(source.asBuffer())));
  }

  private use(entry: Entry | undefined): Script | undefined {
    if (entry === undefined) return undefined;
    entry.lastUse = ++this.uses;
    this.latest = entry;
    return entry.script;
  }

  private exempt(entry: Entry): void {
    if (this.evictable.delete(entry)) this.evictableBytes -= entry.source.length;
  }

  private evict(): void {
    const oldest = [...this.evictable].reduce((a, b) => (a.lastUse < b.lastUse ? a : b));
    this.exempt(oldest);
    this.bySha.delete(oldest.sha);
    if (oldest.source.length <= LONGEST_KEYED_SOURCE) this.bySource.delete(oldest.source);
    this.bytes -= oldest.source.length;
    this.evictedCount++;
  }
}
