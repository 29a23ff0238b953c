import type { Word } from '@cinnabar/resp';
import type { RdbReader } from '../reader.ts';
import type { RdbWriter } from '../writer.ts';
import type { Opcode } from './opcodes.ts';

export type SnapshotPurpose = 'save' | 'aof' | 'replication';

/** What one load has read of a section. It takes effect only if the whole file is good. */
export interface SectionLoad {
  /** Reads one record, whose opcode has been read. It reads before it keeps anything, as it may have to start again. */
  read(reader: RdbReader, warnings: string[]): void;
  /** Puts what was read in place of what the server has, or beside it if `isMerging`. */
  commit(isMerging: boolean): void;
}

/** Data other than keys that a snapshot holds, such as function libraries. */
export interface Section {
  readonly opcode: Opcode;
  /** Writes all its records, each starting with the opcode. They come before the keys. */
  save(writer: RdbWriter): void;
  /** The same as commands, for an append-only file that has no RDB in it. */
  toCommands(): Word[][];
  /** Called for every load, even of a file that has no such record. Throw an RdbError from `read` to refuse one. */
  beginLoad(): SectionLoad;
}

/** How other features take part in a server's snapshots. */
export class FileExtensions {
  readonly sections: Section[] = [];
  /** Each gives fields that describe a snapshot as of its start, such as `repl-id`. A load hands them back. */
  readonly fieldSources: ((purpose: SnapshotPurpose) => Record<string, string | number>)[] = [];
}
