import type { Site } from './site.ts';
import type { LuaValue } from './values.ts';

const LONGEST_MESSAGE = 2 ** 24;

/** Cuts a script's text to a length that more can be added to: V8 would throw where nothing is there to catch it. */
export function asMessage(text: string): string {
  return text.slice(0, LONGEST_MESSAGE);
}

/** A Lua error on its way up. It is no `Error`, whose stack trace would cost more than most scripts. */
export class LuaError {
  value: LuaValue;
  /** Where it was raised; undefined if by a native function that no Lua code called directly. */
  site: Site | undefined = undefined;
  #isPlaced = false;

  constructor(value: LuaValue) {
    this.value = value;
  }

  /** Native functions do not know who called them, so whoever first catches the error says where that was. */
  placeAt(site: Site | undefined): this {
    if (this.#isPlaced) return this;
    this.#isPlaced = true;
    this.site = site;
    this.value = this.valueAt(site);
    return this;
  }

  protected valueAt(_site: Site | undefined): LuaValue {
    return this.value;
  }
}

export function positionOf(site: Site | undefined): string {
  return site === undefined ? '' : `${site.chunk.label}:${site.line}: `;
}

/** A message that gets the script's name and line put before it. */
export class ScriptError extends LuaError {
  protected override valueAt(site: Site | undefined): string {
    return positionOf(site) + asMessage(this.value as string);
  }
}

/** A complaint about an argument, which names the function as its caller did. */
export class ArgumentError extends LuaError {
  readonly #index: number;

  /** `index` counts from 0. */
  constructor(index: number, complaint: string) {
    super(complaint);
    this.#index = index;
  }

  protected override valueAt(site: Site | undefined): string {
    const callee = site?.isCall ? site.left : undefined;
    const name = callee?.name ?? '?';
    const number = callee?.kind === 'method' ? this.#index : this.#index + 1;
    const isSelf = callee?.kind === 'method' && number === 0;
    const subject = isSelf ? `calling '${name}' on bad self` : `bad argument #${number} to '${name}'`;
    return `${positionOf(site)}${subject} (${asMessage(this.value as string)})`;
  }
}

export const READ_ONLY_MESSAGE = 'Attempt to modify a readonly table';
export const NO_MEMORY_MESSAGE = 'not enough memory';
