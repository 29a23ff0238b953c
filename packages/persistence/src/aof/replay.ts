import { statSync } from 'node:fs';
import { quote } from '@cinnabar/bytes';
import type { Call, Client, Kernel, ReplyError } from '@cinnabar/kernel';
import { HEAP_FULL, Keyspace } from '@cinnabar/keyspace';
import { Disk, type DiskFile } from '../disk.ts';
import { explained, LoadError, Loading, type Provenance, type Steps } from '../loading.ts';
import { cutTail } from './cut-tail.ts';
import { droppableTailBytes, loadsTruncated } from './parameters.ts';
import { AofScanner, type Flaw, type Piece, startsWithRdb } from './scanner.ts';
import { lossBeforeSeam } from './seam.ts';

const ADVICE = 'Make a backup of the AOF, then run redis-check-aof --fix on its manifest.';
const LOAD_TRUNCATED = "set 'aof-load-truncated yes'";
const NOT_LAST =
  'It is not the last file, so later commands depend on it. Restore it from a backup. Or, to give up every write from there on, move the later files out of the folder and delete their lines from the manifest.';

/** One load of an AOF. Its commands run as a client's do. */
export class Replay implements Provenance {
  fields: ReadonlyMap<string, string> = new Map();
  commandBytes = 0;
  readonly annotations = new Map<string, { value: string; commandBytes: number }>();
  private readonly kernel: Kernel;
  private readonly loading: Loading;
  private rejection: { readonly at: number; readonly message: string } | undefined;

  constructor(kernel: Kernel) {
    this.kernel = kernel;
    this.loading = kernel.get(Loading);
  }

  /** Puts what the files hold in place of the data, or throws a LoadError. */
  *run(paths: readonly string[]): Steps {
    const keyspace = this.kernel.get(Keyspace);
    const disk = this.kernel.get(Disk);
    const sizes = paths.map(sizeOf);
    for (const db of keyspace.databases) keyspace.flush(db);
    this.loading.progress.totalBytes = sizes.reduce((sum, size) => sum + size, 0);
    for (const [index, path] of paths.entries()) {
      // A rewrite lists its new increment a moment before it stops writing to the old one.
      const laterPaths = paths.filter((_, later) => later > index && sizes[later]! > 0);
      const isLast = laterPaths.length === 0;
      let file: DiskFile | undefined;
      try {
        file = disk.open(path, 'r');
        const start = index === 0 && startsWithRdb(file) ? yield* this.loadSnapshot(file) : 0;
        const scanner = new AofScanner(file, start);
        this.loading.progress.inFile = () => scanner.offset;
        yield* this.runCommands(scanner, path);
        const loss = isLast ? undefined : lossBeforeSeam(disk, file, laterPaths[0]!);
        if (loss === 'synced') throw new LoadError(`The append only file ${path} has been cut short. ${NOT_LAST}`);
        const hasGap = loss === 'unsynced' && scanner.flaw?.isTorn !== false;
        if (hasGap) this.giveUp(laterPaths, path);
        if (scanner.flaw !== undefined) this.mend(file, scanner.flaw, scanner.wholeOffset, isLast || hasGap);
        if (hasGap) return;
        this.loading.progress.earlierBytes += file.size;
      } catch (error) {
        throw explained(error, `Error reading the append only file ${path}`);
      } finally {
        file?.close();
      }
    }
  }

  /** Returns where it ends. */
  private *loadSnapshot(file: DiskFile): Steps<number> {
    const load = yield* this.loading.snapshot(file.source(), { matchesLog: true });
    this.fields = load.fields;
    return load.offset;
  }

  private *runCommands(scanner: AofScanner, path: string): Steps {
    const { kernel, loading } = this;
    const { executor } = kernel.dispatcher;
    const client = kernel.clients.create();
    client.isReplaying = true;
    client.output.discard();
    loading.replayer = client;
    const stopListening = loading.replayRejected.add((call, error, isKnown) => this.reject(call, error, isKnown));
    client.onError = (call, error) => error === HEAP_FULL && this.reject(call, error, true);
    let errorCount = 0;
    try {
      for (let piece = scanner.next(); piece !== undefined; piece = scanner.next()) {
        if ('annotation' in piece) {
          const [name, value = ''] = piece.annotation.split(/:(.*)/);
          this.annotations.set(name!, { value, commandBytes: this.commandBytes });
          continue;
        }
        for (let at = piece.start; at < piece.end; yield loading.pauseAfter(client.commandCount)) {
          errorCount -= executor.errorCount;
          at = this.runSome(client, piece, at, path);
          errorCount += executor.errorCount;
        }
        this.commandBytes += piece.end - piece.start;
      }
    } finally {
      stopListening();
      loading.replayer = undefined;
      client.close();
    }
    // The commands of a transaction that never ended did not run.
    this.commandBytes -= scanner.offset - scanner.wholeOffset;
    if (errorCount > 0) kernel.log.warning(`${errorCount} commands of ${path} gave errors when they were replayed`);
  }

  /** Returns where it stopped: early, if a command is suspended, in which case the job waits for it. */
  private runSome(client: Client, piece: Extract<Piece, { view: DataView }>, start: number, path: string): number {
    const { effects, runner } = this.kernel;
    const { isActive } = effects;
    effects.isActive = false;
    const at = runner.run(client, piece.view, start, piece.end);
    effects.isActive = isActive;
    if (client.isOpen) return at;
    const { at: frameStart = at, message = 'A command closed the connection' } = this.rejection ?? {};
    throw new LoadError(
      `${message} reading the append only file ${path}, at offset ${piece.offset + frameStart - piece.start}`,
    );
  }

  /** To go on would be to skip a write. */
  private reject({ args, client }: Call, error: ReplyError, isKnown: boolean): void {
    const name = quote(args.excerpt(0)).slice(1, -1);
    this.rejection = {
      at: args.frameStart,
      message: isKnown ? `Refused '${name}' (${error.text})` : `Unknown command '${name}'`,
    };
    client.close();
  }

  /** Empties the files whose writes came after some that a power cut has lost. */
  private giveUp(paths: readonly string[], shortPath: string): void {
    const { config, log, nowMs } = this.kernel;
    const fault = `The append only file ${shortPath} has lost its last writes, which had not been synced.`;
    if (!config.get(loadsTruncated)) throw new LoadError(`${fault} To load it up to there, ${LOAD_TRUNCATED}.`);
    // The first goes last, as it holds the note by which a start after another crash would find the gap.
    for (const path of paths.toReversed()) {
      const tailPath = cutTail(this.kernel.get(Disk), path, 0, nowMs);
      log.warning(`${fault} Those of ${path} came later, so they are not loaded; they are kept in ${tailPath}`);
    }
  }

  private mend({ path, size }: DiskFile, { isTorn, offset, cause }: Flaw, wholeSize: number, isLast: boolean): void {
    const { config, log, nowMs } = this.kernel;
    const fault = `${isTorn ? 'Unexpected end of file' : 'Bad file format'} reading the append only file ${path}, at offset ${offset}: ${cause}.`;
    if (!isLast) throw new LoadError(`${fault} ${NOT_LAST}`);
    if (isTorn ? !config.get(loadsTruncated) : size - wholeSize > config.get(droppableTailBytes))
      throw new LoadError(`${fault} ${ADVICE}${isTorn ? ` Or ${LOAD_TRUNCATED}.` : ''}`);
    const tailPath = cutTail(this.kernel.get(Disk), path, wholeSize, nowMs);
    log.warning(
      `${fault} It has been loaded up to there and cut; the last ${size - wholeSize} bytes are kept in ${tailPath}`,
    );
  }
}

function sizeOf(path: string): number {
  try {
    return statSync(path).size;
  } catch (error) {
    throw explained(error, `The AOF file ${path} cannot be read`);
  }
}
