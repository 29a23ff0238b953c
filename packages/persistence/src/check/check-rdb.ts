import { statSync } from 'node:fs';
import { describeSystemError } from '@cinnabar/config';
import type { Kernel } from '@cinnabar/kernel';
import { Codecs, RdbError, RdbLoad } from '@cinnabar/rdb';
import { Disk, type DiskFile, isSystemError } from '../disk.ts';

export type Print = (line: string) => void;

/** Loads the snapshot at the start of `file` as a server would, and reports. Returns where it ends, if it is good. */
export function checkSnapshot(kernel: Kernel, file: DiskFile, print: Print): number | undefined {
  const load = new RdbLoad(kernel.get(Codecs), file.source(), { databaseCount: Infinity, dropsOverdue: true });
  let fault: RdbError | undefined;
  try {
    for (const _ of load.run());
  } catch (error) {
    if (!(error instanceof RdbError)) throw error;
    fault = error;
  }
  for (const [name, value] of load.fields) print(`[info] AUX FIELD ${JSON.stringify(name)} = ${JSON.stringify(value)}`);
  for (const warning of load.warnings) print(`[warning] ${warning}`);
  print(fault ? `--- RDB ERROR DETECTED ---\n${fault.message}` : `[offset ${load.offset}] \\o/ RDB looks OK! \\o/`);
  print(`[info] ${load.keyCount + load.overdueCount} keys read`);
  print(`[info] ${load.deadlineCount + load.overdueCount} expires`);
  print(`[info] ${load.overdueCount} already expired`);
  return fault ? undefined : load.offset;
}

/** Calls `check` with the open file, and reports a file that cannot be read. Returns whether all is well. */
export async function checkFile(
  kernel: Kernel,
  path: string,
  print: Print,
  check: (file: DiskFile) => boolean | Promise<boolean>,
): Promise<boolean> {
  let file: DiskFile | undefined;
  try {
    // A pipe has no size, so it would pass for an empty file.
    if (statSync(path, { throwIfNoEntry: false })?.isFIFO()) {
      print(`Cannot use file ${path}: it is a pipe. Save it to a file first`);
      return false;
    }
    file = kernel.get(Disk).open(path, 'r');
    return await check(file);
  } catch (error) {
    if (!isSystemError(error)) throw error;
    print(`Cannot use file ${path}: ${describeSystemError(error)}`);
    return false;
  } finally {
    file?.close();
  }
}

/** `kernel` is a server that is never started. */
export function checkRdb(kernel: Kernel, path: string, print: Print): Promise<boolean> {
  print(`[offset 0] Checking RDB file ${path}`);
  return checkFile(kernel, path, print, (file) => checkSnapshot(kernel, file, print) !== undefined);
}
