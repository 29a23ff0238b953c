import type { Arguments, Call } from './call.ts';
import type { Bytes, Reply } from './reply.ts';
import type { DatabaseView, ValueType } from './value-type.ts';

/** The places of a command's keys among its words, of which the name is 0. A negative `last` counts from the end. */
export interface KeyRange {
  readonly first: number;
  readonly last?: number;
  readonly step?: number;
}

export interface CommandDefinition<State = undefined> {
  readonly summary: string;
  /** The arguments, for COMMAND DOCS and hints, as in `key count:integer [NX | XX] [item...]`. */
  readonly syntax?: string;
  /** How many words the command has, its name included; a negative number is a minimum. */
  readonly arity: number;
  /** `grow` is a write that is refused at `maxmemory`. */
  readonly access: 'read' | 'write' | 'grow';
  /**
   * ACL and cluster routing go by this, so it must cover every key that the command uses. A command that finds keys
   * for itself says `any`, and is then only for users who may use all keys.
   */
  readonly keys?: KeyRange | 'any';
  /** It takes about constant time. */
  readonly isFast?: boolean;
  /**
   * The same request on the same data always makes the same change, so the AOF and replicas can be sent the request.
   * Otherwise they are sent the changed values, whole.
   */
  readonly isDeterministic?: boolean;
  /** An ACL category, besides those that follow from `access` and `isFast`. */
  readonly category?: 'bloom' | 'cuckoo' | 'json' | 'timeseries' | 'search';
  /** Must not be asynchronous. */
  run(call: Call<State>): Reply;
}

/** What a module may keep and use outside its commands. An exception in a listener or a job is logged. */
export interface ModuleServer {
  /** The words after the path in `loadmodule` or MODULE LOAD. */
  readonly args: readonly string[];
  log(message: string): void;
  database(index: number): DatabaseView;
  /** Hears of every change, deletion, expiry and eviction, just after it. Returns a function that stops listening. */
  onKeyChanged(listener: (database: DatabaseView, key: Bytes, event: string) => void): () => void;
  /** Hears that a database has been swapped, or else flushed or loaded anew. */
  onKeysReplaced(listener: (database: DatabaseView, wasSwapped: boolean) => void): () => void;
  /** Runs a generator between commands. It should yield after each few microseconds of work. */
  inBackground(job: Iterator<void>): void;
  /** Counts (or, if negative, discounts) memory that the module holds outside its values. */
  charge(bytes: number): void;
  /** Whether Node's heap is so full that the module should not hold so many bytes more. */
  isHeapFull(comingBytes?: number): boolean;
}

/** What a module keeps outside the keys, such as the definitions of indexes. Snapshots hold it as commands. */
export interface Catalogue<State> {
  /** Like a value type's. */
  readonly name: string;
  /** The commands that would make it again. An exception fails the snapshot. */
  list(state: State): string[][];
  /** Sees each command as it is read, and throws if `restore` could not take it. The load then fails, and changes nothing. */
  check?(command: Arguments): void;
  /** Data has been loaded: replace everything with what these commands, from `list`, describe. */
  restore(state: State, commands: readonly Arguments[]): void;
  /** Whether it is still at work in the background on what it describes. An embedded server's `restore` waits for that. */
  isBuilding?(state: State): boolean;
}

export interface Module<State = undefined> {
  readonly name: string;
  /** What MODULE LIST shows. The default is 1. */
  readonly version?: number;
  readonly types?: readonly ValueType<object, State>[];
  readonly commands?: Readonly<Record<string, CommandDefinition<State>>>;
  readonly catalogue?: Catalogue<State>;
  /** Makes the module's state for one server, when the module is loaded. An exception refuses the load. */
  start?(server: ModuleServer): State;
  /** Puts `start` off until a command, a value or a snapshot needs the state. */
  readonly startsOnFirstUse?: boolean;
  /** The module is being unloaded, or the server is stopping. */
  stop?(state: State): void;
}

export function defineModule<State = undefined>(module: Module<State>): Module<State> {
  return module;
}
