/** The page calls procedures, and takes their types from these declarations. */
import type { PlainReply } from '@cinnabar/resp';
import * as v from 'valibot';
import type { Site } from '../watch/site.ts';

/** Keys and values travel as strings of one character a byte, so that nothing on the way can change them. */
export type Bytes = string;

export const bytes = v.pipe(
  v.string(),
  v.check((text) => !/[\u0100-\uffff]/.test(text), 'Expected one byte in each character'),
);
export const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

export interface Procedure<Input, Output> {
  /** Whether it can change a server. A read-only dashboard refuses those that can. */
  readonly changes: boolean;
  readonly input: v.GenericSchema<unknown, Input>;
  run(site: Site, input: Input): Output | Promise<Output>;
}

function declare(changes: boolean) {
  return <Entries extends v.ObjectEntries, Output>(
    entries: Entries,
    run: (site: Site, input: v.InferOutput<v.ObjectSchema<Entries, undefined>>) => Output | Promise<Output>,
  ): Procedure<v.InferOutput<v.ObjectSchema<Entries, undefined>>, Output> => ({
    changes,
    input: v.object(entries),
    run,
  });
}

export const query = declare(false);
export const change = declare(true);

/** The names and values of a flat map. */
export function pairsOf<Value = Bytes>(reply: PlainReply | undefined): [Bytes, Value][] {
  const flat = (reply ?? []) as PlainReply[];
  return Array.from({ length: flat.length >> 1 }, (_, at) => [String(flat[2 * at]), flat[2 * at + 1] as Value]);
}
