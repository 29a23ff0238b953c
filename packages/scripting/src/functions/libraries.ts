import { ReplyError } from '@cinnabar/kernel';
import type { Runner } from '../runner.ts';
import type { Script } from '../script.ts';
import { type Library, loadLibrary, readLibraryHeader } from './library.ts';

/** The function libraries of a server. They are data: saved, loaded and replicated with the keys. */
export class Libraries {
  bytes = 0;
  private readonly runner: () => Runner;
  private readonly byName = new Map<string, Library>();
  /** By function name in lower case. */
  private readonly owners = new Map<string, Library>();

  constructor(runner: () => Runner) {
    this.runner = runner;
  }

  get size(): number {
    return this.byName.size;
  }

  get functionCount(): number {
    return this.owners.size;
  }

  all(): Library[] {
    return [...this.byName.values()];
  }

  findFunction(name: string): Script | undefined {
    const key = this.owners.has(name) ? name : name.toLowerCase();
    return this.owners.get(key)?.functions.get(key)?.script;
  }

  /** Returns the library's name. Throws a ReplyError, having changed nothing, if it cannot be loaded. */
  load(source: string, mayReplace: boolean, limitMs = 0): string {
    const { name } = readLibraryHeader(source);
    if (!mayReplace && this.byName.has(name)) throw new ReplyError(`ERR Library '${name}' already exists`);
    this.addAll([loadLibrary(this.runner(), source, limitMs)]);
    return name;
  }

  /** A place to load libraries, for `adopt` to take all of them or none. */
  createEmpty(): Libraries {
    return new Libraries(this.runner);
  }

  /** `override` removes whatever is in the way. Like `flush`, it cannot fail. */
  adopt(incoming: Libraries, policy: 'append' | 'replace' | 'flush' | 'override'): void {
    const taken = policy === 'append' ? incoming.all().find(({ name }) => this.byName.has(name)) : undefined;
    if (taken !== undefined) throw new ReplyError(`ERR Library ${taken.name} already exists`);
    if (policy === 'flush') this.clear();
    if (policy === 'override') {
      for (const [key, { name }] of this.owners) if (incoming.owners.has(key)) this.delete(name);
    }
    this.addAll(incoming.all());
  }

  delete(name: string): boolean {
    const library = this.byName.get(name);
    if (library === undefined) return false;
    for (const key of library.functions.keys()) this.owners.delete(key);
    this.bytes -= library.source.length;
    return this.byName.delete(name);
  }

  clear(): void {
    this.byName.clear();
    this.owners.clear();
    this.bytes = 0;
  }

  /** Replaces the libraries of the same names. */
  private addAll(libraries: readonly Library[]): void {
    const replaced = new Set(libraries.map(({ name }) => name));
    for (const [key, { script }] of libraries.flatMap(({ functions }) => [...functions])) {
      const owner = this.owners.get(key);
      if (owner && !replaced.has(owner.name)) throw new ReplyError(`ERR Function ${script.name} already exists`);
    }
    for (const name of replaced) this.delete(name);
    for (const library of libraries) {
      this.byName.set(library.name, library);
      this.bytes += library.source.length;
      for (const key of library.functions.keys()) this.owners.set(key, library);
    }
  }
}
