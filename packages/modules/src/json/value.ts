/**
 * JSON in memory. Objects are Maps, which keep their keys in order even when those look like numbers. An integer is a
 * number, or a bigint from 2^53. A float is a number too, unless it is whole, as 1.0 is.
 */
import { CommandError } from '../api/index.ts';

export class WholeFloat {
  readonly value: number;

  constructor(value: number) {
    this.value = value;
  }
}

export type JsonNumber = number | bigint | WholeFloat;
export type JsonObject = Map<string, Json>;
export type Json = null | boolean | string | JsonNumber | Json[] | JsonObject;

export const DEEPEST_NESTING = 128;
export const TOO_DEEP = new CommandError(`ERR a document cannot be nested more than ${DEEPEST_NESTING} deep`);

export function float(value: number): JsonNumber {
  return Number.isInteger(value) ? new WholeFloat(value) : value;
}

/** Undefined unless it fits 64 bits, signed or unsigned. */
export function integer(value: bigint): JsonNumber | undefined {
  if (Number.isSafeInteger(Number(value))) return Number(value);
  return value >= -(2n ** 63n) && value < 2n ** 64n ? value : undefined;
}

export function isInteger(value: Json): value is number | bigint {
  return typeof value === 'bigint' || Number.isInteger(value);
}

export function isNumber(value: Json | undefined): value is JsonNumber {
  return typeof value === 'number' || typeof value === 'bigint' || value instanceof WholeFloat;
}

export function magnitudeOf(value: JsonNumber): number | bigint {
  return value instanceof WholeFloat ? value.value : value;
}

export function isContainer(value: Json): value is Json[] | JsonObject {
  return Array.isArray(value) || value instanceof Map;
}

export function typeNameOf(value: Json): string {
  if (value === null) return 'null';
  if (isNumber(value)) return isInteger(value) ? 'integer' : 'number';
  return Array.isArray(value) ? 'array' : typeof value;
}

/** Estimates of what V8 holds, each with the slot that points to it. */
const SLOT_BYTES = 8;
const BOXED_BYTES = 24;
const ARRAY_BYTES = 56;
const MAP_BYTES = 160;
const MAP_ENTRY_BYTES = 24;

export function sizeOfName(name: string): number {
  return MAP_ENTRY_BYTES + sizeOf(name);
}

export function sizeOf(value: Json): number {
  if (typeof value === 'string') return BOXED_BYTES + Buffer.byteLength(value);
  if (typeof value === 'number') return (value | 0) === value ? SLOT_BYTES : BOXED_BYTES;
  if (!isContainer(value)) return isNumber(value) ? BOXED_BYTES : SLOT_BYTES;
  if (Array.isArray(value)) return value.reduce((sum: number, element) => sum + sizeOf(element), ARRAY_BYTES);
  let bytes = MAP_BYTES;
  for (const [name, member] of value) bytes += sizeOfName(name) + sizeOf(member);
  return bytes;
}

/** How many containers deep it goes. */
export function depthOf(value: Json): number {
  if (!isContainer(value)) return 0;
  let deepest = 0;
  for (const child of value.values()) deepest = Math.max(deepest, depthOf(child));
  return deepest + 1;
}

export function clone(value: Json): Json {
  if (Array.isArray(value)) return value.map(clone);
  return value instanceof Map ? new Map([...value].map(([name, member]) => [name, clone(member)])) : value;
}

export function equals(a: Json, b: Json | undefined): boolean {
  if (isNumber(a) && isNumber(b)) return magnitudeOf(a) <= magnitudeOf(b) && magnitudeOf(a) >= magnitudeOf(b);
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((element, i) => equals(element, b[i]));
  if (!(a instanceof Map && b instanceof Map)) return a === b;
  return a.size === b.size && [...a].every(([name, member]) => equals(member, b.get(name)));
}
