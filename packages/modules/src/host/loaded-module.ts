import { encodeUtf8, type Slice } from '@cinnabar/bytes';
import { type Job, type Kernel, ReplyError } from '@cinnabar/kernel';
import { type Database, Keyspace } from '@cinnabar/keyspace';
import type { Arguments, DatabaseView, Module, ModuleServer } from '../api/index.ts';
import { describeFault } from './data.ts';
import { TableView } from './database-view.ts';
import { savedIdOf } from './items.ts';
import { ModuleCall } from './module-call.ts';
import type { Box, ModuleValues, OwnedType, TypeOwner } from './values.ts';

/** A module, and where it came from. One that was not loaded from a file has no path. */
export interface ModuleSource {
  readonly definition: Module<unknown>;
  readonly path?: string;
  readonly args?: readonly string[];
}

/** One module in one server. Every way into its code, other than its commands and codecs, goes through `guard`. */
export class LoadedModule implements TypeOwner {
  readonly source: ModuleSource;
  readonly definition: Module<unknown>;
  readonly types = new Map<object, OwnedType>();
  readonly call: ModuleCall;
  private readonly kernel: Kernel;
  private readonly keyspace: Keyspace;
  private readonly values: ModuleValues;
  private readonly views = new WeakMap<Database, TableView>();
  private readonly subscriptions = new Set<() => void>();
  private started: { readonly state: unknown } | undefined;
  private chargedBytes = 0;
  private hasStopped = false;

  constructor(kernel: Kernel, values: ModuleValues, source: ModuleSource) {
    this.source = source;
    this.definition = source.definition;
    this.kernel = kernel;
    this.keyspace = kernel.get(Keyspace);
    this.values = values;
    this.call = new ModuleCall(this, values);
    for (const definition of source.definition.types ?? []) {
      this.types.set(definition, { definition, owner: this, savedId: savedIdOf(definition.name, definition.version) });
    }
  }

  get state(): unknown {
    return (this.started ?? this.start()).state;
  }

  start(): { readonly state: unknown } {
    this.started = { state: this.definition.start?.(this.createServer()) };
    return this.started;
  }

  stop(): void {
    if (this.started !== undefined) this.guard('stop', (state) => this.definition.stop?.(state));
    this.hasStopped = true;
    for (const unsubscribe of this.subscriptions) unsubscribe();
    this.values.arena.charge(-this.chargedBytes);
  }

  guard(what: string, work: (state: unknown) => unknown): void {
    try {
      const result = work(this.state);
      if (result instanceof Promise) result.catch((fault: unknown) => this.report(what, fault));
    } catch (fault) {
      this.report(what, fault);
    }
  }

  report(what: string, fault: unknown): void {
    const text = `The module '${this.definition.name}' failed in ${what}: ${(fault instanceof Error && fault.stack) || describeFault(fault)}`;
    for (const line of text.split('\n')) this.kernel.log.warning(line);
  }

  viewOf(db: Database): TableView {
    let view = this.views.get(db);
    if (view === undefined) {
      view = new TableView(db, this.values);
      this.views.set(db, view);
    }
    return view;
  }

  placed({ type, value }: Box, db: Database, key: Slice): void {
    this.guard('placed', (state) => type.definition.placed?.(value, key, this.viewOf(db), state));
  }

  /** A module's exception becomes a ReplyError, which fails the snapshot. */
  listCatalogue(): string[][] {
    if (this.started === undefined) return [];
    const { catalogue, name } = this.definition;
    try {
      return catalogue!.list(this.started.state).map((words) => words.map(String));
    } catch (fault) {
      const cause = describeFault(fault);
      throw new ReplyError(encodeUtf8(`ERR the catalogue of the module '${name}' could not be saved: ${cause}`));
    }
  }

  restoreCatalogue(commands: readonly Arguments[]): void {
    if (this.started === undefined && commands.length === 0) return;
    this.guard('restore', (state) => this.definition.catalogue!.restore(state, commands));
  }

  get isBuilding(): boolean {
    let isBuilding = false;
    if (this.started !== undefined)
      this.guard('isBuilding', (state) => (isBuilding = this.definition.catalogue?.isBuilding?.(state) === true));
    return isBuilding;
  }

  private createServer(): ModuleServer {
    const { kernel, keyspace } = this;
    const { databases, keyModified, keysReplaced } = keyspace;
    const database = (index: number): DatabaseView => {
      if (databases[index] === undefined) throw new RangeError(`There is no database ${index}`);
      return this.viewOf(databases[index]);
    };
    this.keep(keysReplaced.add((db) => this.views.get(db)?.forgetCursor()));
    return {
      args: this.source.args ?? [],
      log: (message) => kernel.log.notice(`<${this.definition.name}> ${message}`),
      database,
      onKeyChanged: (listener) =>
        this.keep(
          keyModified.add((db, key, event) =>
            this.guard('a listener', () => listener(this.viewOf(db), key, event ?? 'changed')),
          ),
        ),
      onKeysReplaced: (listener) =>
        this.keep(
          keysReplaced.add((db, former) => {
            const wasSwapped = databases.some(({ keys }) => keys === former);
            this.guard('a listener', () => listener(this.viewOf(db), wasSwapped));
          }),
        ),
      inBackground: (job) => void kernel.background.start(this.guarded(job)),
      isHeapFull: (comingBytes) => this.values.heap.isFull(comingBytes),
      charge: (bytes) => {
        if (!Number.isSafeInteger(bytes)) throw new RangeError(`${bytes} is not a number of bytes`);
        if (this.hasStopped) return;
        this.chargedBytes += bytes;
        this.values.arena.charge(bytes);
      },
    };
  }

  private keep(unsubscribe: () => void): () => void {
    this.subscriptions.add(unsubscribe);
    return () => {
      this.subscriptions.delete(unsubscribe);
      unsubscribe();
    };
  }

  private *guarded(job: Iterator<void>): Job {
    try {
      while (!this.hasStopped && job.next().done === false) yield;
    } catch (fault) {
      this.report('a background job', fault);
    }
  }
}
