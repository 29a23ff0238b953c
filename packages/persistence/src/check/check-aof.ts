import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Kernel } from '@cinnabar/kernel';
import { cutTail } from '../aof/cut-tail.ts';
import { lock } from '../aof/lock.ts';
import { type Manifest, parseManifest } from '../aof/manifest.ts';
import { AofScanner, startsWithRdb } from '../aof/scanner.ts';
import { Disk, type DiskFile } from '../disk.ts';
import { LoadError } from '../loading.ts';
import { checkFile, checkSnapshot, type Print } from './check-rdb.ts';

const READ_BYTES = 2 ** 20;
/** After a byte order mark and any comments. */
const MANIFEST_START = /^(\xef\xbb\xbf)?(#.*\r?\n)*\s*(file|seq|type)\b/i;

interface CheckOptions {
  readonly print: Print;
  /** With this, a flawed last file is cut back if it resolves to true. */
  readonly confirmFix?: (() => Promise<boolean>) | undefined;
  /** Cuts the log where it passes this time, in seconds since the epoch. */
  readonly toTimestamp?: number | undefined;
}

/** Checks a single AOF, or a manifest and its files. `kernel` is a server that is never started. */
export function checkAof(kernel: Kernel, path: string, options: CheckOptions): Promise<boolean> {
  const { print } = options;
  return checkFile(kernel, path, print, async (file) => {
    const start = Buffer.alloc(Math.min(file.size, READ_BYTES));
    file.read(start, 0);
    const isManifest = path.endsWith('.manifest') || MANIFEST_START.test(start.toString('latin1'));
    const mayCut = options.confirmFix !== undefined || options.toTimestamp !== undefined;
    const unlock = mayCut
      ? await lock(dirname(path), basename(path).replace(/\.(manifest|\d+\.(base|incr)\.\w+)$/, ''))
      : () => {};
    const check = new AofCheck(kernel, options);
    try {
      if (unlock === undefined) throw new LoadError('A running server is using this AOF. Stop it first.');
      if (isManifest) return await check.parts(dirname(path), parseManifest(readFileSync(path), path));
      print('Start checking Old-Style AOF');
      return await check.part(file, 'AOF', true);
    } catch (error) {
      if (!(error instanceof LoadError)) throw error;
      print(error.message);
      return false;
    } finally {
      unlock?.();
    }
  });
}

class AofCheck {
  private readonly kernel: Kernel;
  private readonly options: CheckOptions;

  constructor(kernel: Kernel, options: CheckOptions) {
    this.kernel = kernel;
    this.options = options;
  }

  async parts(folder: string, { base, increments }: Manifest): Promise<boolean> {
    const { print } = this.options;
    const parts = base === undefined ? increments : [base, ...increments];
    const paths = parts.map(({ name }) => join(folder, name));
    print('Start checking Multi Part AOF');
    for (const [index, part] of parts.entries()) {
      const isLast = paths.slice(index + 1).every((path) => statSync(path, { throwIfNoEntry: false })?.size === 0);
      const isGood = await checkFile(this.kernel, paths[index]!, print, (file) => {
        if (part === base) print(`Start to check BASE AOF (${startsWithRdb(file) ? 'RDB' : 'RESP'} format).`);
        if (part === increments[0]) print('Start to check INCR files.');
        return this.part(file, part === base ? 'BASE AOF' : 'INCR AOF', isLast);
      });
      if (!isGood) return false;
    }
    print('All AOF files and manifest are valid');
    return true;
  }

  async part(file: DiskFile, kind: string, isLast: boolean): Promise<boolean> {
    const { print, confirmFix, toTimestamp = Infinity } = this.options;
    const name = basename(file.path);
    const start = startsWithRdb(file) ? checkSnapshot(this.kernel, file, print) : 0;
    if (start === undefined) throw new LoadError('RDB preamble of AOF file is not sane, aborting.');
    if (start > 0) print('RDB preamble is OK, proceeding with AOF tail...');
    const scanner = new AofScanner(file, start);
    for (let piece = scanner.next(); piece !== undefined; piece = scanner.next()) {
      if (!('annotation' in piece && Number(/^TS:(\d+)$/.exec(piece.annotation)?.[1]) > toTimestamp)) continue;
      if (piece.offset === 0)
        throw new LoadError(`AOF ${name} has nothing before timestamp ${toTimestamp}, aborting...`);
      return this.cut(file, Math.min(piece.offset, scanner.wholeOffset), isLast, ` to timestamp ${toTimestamp}`);
    }

    const { flaw, wholeOffset } = scanner;
    if (flaw !== undefined) print(`At offset ${flaw.offset}: ${flaw.cause}`);
    const line = countLines(file, wholeOffset) + 1;
    print(
      `AOF analyzed: filename=${name}, size=${file.size}, ok_up_to=${wholeOffset}, ok_up_to_line=${line}, diff=${file.size - wholeOffset}`,
    );
    if (flaw === undefined) print(`${kind} ${name} is ${file.size === 0 ? 'empty' : 'valid'}`);
    else if (confirmFix === undefined)
      throw new LoadError(`AOF ${name} is not valid. Use the --fix option to try fixing it.`);
    else {
      if (isLast) print(`This will shrink the AOF ${name} from ${file.size} bytes to ${wholeOffset}.`);
      if (isLast && !(await confirmFix())) throw new LoadError('Aborting...');
      return this.cut(file, wholeOffset, isLast, '');
    }
    return true;
  }

  private cut({ path }: DiskFile, size: number, isLast: boolean, aim: string): true {
    const name = basename(path);
    if (!isLast) throw new LoadError(`Failed to truncate AOF ${name}${aim} because it is not the last file`);
    const tailPath = cutTail(this.kernel.get(Disk), path, size, this.kernel.clock.now());
    this.options.print(`Successfully truncated AOF ${name}${aim}. What was cut is kept in ${tailPath}`);
    return true;
  }
}

function countLines(file: DiskFile, end: number): number {
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  let count = 0;
  for (let at = 0; at < end; at += READ_BYTES) {
    const bytes = buffer.subarray(0, Math.min(READ_BYTES, end - at));
    file.read(bytes, at);
    for (let i = 0; i < bytes.length; i++) if (bytes[i] === 0x0a) count++;
  }
  return count;
}
