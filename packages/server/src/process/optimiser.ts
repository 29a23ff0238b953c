import { setFlagsFromString } from 'node:v8';

/**
 * A command is many small functions. With V8's usual budget it stops inlining half-way down, and each call that remains
 * repeats its checks; this makes pipelined commands about a tenth cheaper. A larger budget costs more to compile than it saves.
 */
export function raiseInliningBudget(): void {
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=4000');
  setFlagsFromString('--max-inlined-bytecode-size-absolute=12000');
}
