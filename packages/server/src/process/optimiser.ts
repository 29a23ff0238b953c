import { setFlagsFromString } from 'node:v8';

export function tuneV8(): void {
  // A command is many small functions. With the usual budget V8 stops inlining half-way down, and each call that is left
  // repeats its checks; this makes pipelined commands about a tenth cheaper. More costs more to compile than it saves.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=4000');
  setFlagsFromString('--max-inlined-bytecode-size-absolute=12000');
  // Code is compiled once, by its first traffic. A path that was rare then, such as overwriting a key, may be the usual one later.
  setFlagsFromString('--min-inlining-frequency=0');
  // Under any long load the young heap would grow to 32 MB, though next to nothing in it outlives a command.
  setFlagsFromString('--semi-space-growth-factor=1');
}
