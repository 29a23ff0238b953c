/**
 * Where one increment follows another. Writes go on in the new file while the end of the old is still being synced, so
 * a power cut can keep later writes and lose earlier ones. To wait for that sync would stall commands. Instead the new
 * file starts by saying which bytes of the old were at risk, `#unsynced-before:FROM-TO NAME`, and a load that finds the
 * old one ending among them stops there. Files are synced in order, so nothing after such a gap had counted as synced.
 *
 * The note names the old file because the manifest may list another in its place: the base that has replaced it, or an
 * increment that a failed rewrite never used.
 */
import { basename } from 'node:path';
import type { Disk, DiskFile } from '../disk.ts';
import { AofScanner } from './scanner.ts';

const ANNOTATION = 'unsynced-before';
const NOTE = new RegExp(`^${ANNOTATION}:(\\d+)-(\\d+) (.+)$`);

/** The annotation with which the file after this one starts, if it needs one. */
export function seamNoteAfter(file: DiskFile): string | undefined {
  const { syncedSize, size } = file;
  return syncedSize < size ? `${ANNOTATION}:${syncedSize}-${size} ${nameOf(file)}` : undefined;
}

/** What a file lacks, if the one at `nextPath` says so: only bytes that were not yet synced, or synced ones too. */
export function lossBeforeSeam(disk: Disk, file: DiskFile, nextPath: string): 'unsynced' | 'synced' | undefined {
  const next = disk.open(nextPath, 'r');
  try {
    const first = new AofScanner(next, 0).next();
    const [, from, to, name] = (first !== undefined && 'annotation' in first && NOTE.exec(first.annotation)) || [];
    if (name !== nameOf(file) || file.size >= Number(to)) return undefined;
    return file.size >= Number(from) ? 'unsynced' : 'synced';
  } finally {
    next.close();
  }
}

/** An annotation is one line of ASCII, and `appendfilename` may be anything. */
function nameOf({ path }: DiskFile): string {
  return encodeURIComponent(basename(path));
}
