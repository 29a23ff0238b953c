import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';
import type { Kernel } from '@cinnabar/kernel';
import type { Scripting } from '@cinnabar/scripting';
import { heapLimitBytes } from '@cinnabar/structures';

/** A shorter script does not make the Lua compiler hot by itself. */
const SHORTEST_HEATING_SOURCE = 4096;
const SOURCE_WORTH_OPTIMISING_FOR = 2 ** 20;
/** Well above what a server takes with no data on it. */
const LARGEST_USUAL_OLD_HEAP = 24 * 2 ** 20;

export function tuneV8(kernel: Kernel): void {
  // A command is many small functions. With the usual budget V8 stops inlining half-way down, and each call that is left
  // repeats its checks; this makes pipelined commands about a tenth cheaper. More costs more to compile than it saves.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=4000');
  setFlagsFromString('--max-inlined-bytecode-size-absolute=12000');
  // Code is compiled once, by its first traffic. A path that was rare then, such as overwriting a key, may be the usual one later.
  setFlagsFromString('--min-inlining-frequency=0');
  // So little survives that waking a second thread takes as long as the collection.
  setFlagsFromString('--no-parallel-scavenge');
  // V8 gives up after a few collections in a row that leave the heap 80% full. Scripts and commands are refused at about that.
  setFlagsFromString('--no-detect-ineffective-gcs-near-heap-limit');
  keepYoungHeapInProportion(kernel);
}

/**
 * Under any long load the young heap would grow to 32 MB, though next to nothing in it outlives a command. But each of
 * its collections visits every page of the old heap, so beside many streams or modules' values a small one is slow.
 */
function keepYoungHeapInProportion({ everySecond }: Kernel): void {
  let growthFactor: number | undefined;
  const adjust = (): void => {
    const spaces = getHeapSpaceStatistics();
    const bytesOf = (name: string): number => spaces.find((space) => space.space_name === name)!.space_size;
    const oldBytes = bytesOf('old_space');
    const youngBytes = bytesOf('new_space');
    // The old heap must keep room for all that one collection may move there.
    const mostYoungBytes = Math.min(oldBytes / 2, heapLimitBytes() / 64);
    const wanted = oldBytes > LARGEST_USUAL_OLD_HEAP && youngBytes < mostYoungBytes ? 2 : 1;
    if (wanted !== growthFactor) setFlagsFromString(`--semi-space-growth-factor=${wanted}`);
    growthFactor = wanted;
  };
  adjust();
  everySecond.add(adjust);
}

/** Most servers compile a few scripts, once. V8 would spend longer optimising the Lua compiler than that runs in all. */
export function leaveCompilerUnoptimised({ compiling }: Scripting): void {
  // Only --jitless takes WebAssembly away, and then the optimiser must stay off.
  if (!('WebAssembly' in globalThis)) return;
  let totalBytes = 0;
  compiling.add((isStarting, bytes) => {
    if (isStarting) totalBytes += bytes;
    if (bytes < SHORTEST_HEATING_SOURCE || totalBytes > SOURCE_WORTH_OPTIMISING_FOR) return;
    setFlagsFromString(isStarting ? '--no-opt' : '--opt');
  });
}
