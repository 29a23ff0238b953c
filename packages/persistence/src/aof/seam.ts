/**
 * Where one increment follows another. Writes go on in the new file while the end of the old is still being synced, so
 * a power cut can keep later writes and lose earlier ones. To wait for that sync would stall commands. Instead the new
 * file starts by saying which bytes of the old were at risk, `#unsynced-before:FROM-TO`, and a load that finds the old
 * one ending among them stops there. Files are synced in order, so nothing after such a gap had counted as synced.
 */
import type { Disk, DiskFile } from '../disk.ts';
import { AofScanner } from './scanner.ts';

const NAME = 'unsynced-before';
const NOTE = new RegExp(`^${NAME}:(\\d+)-(\\d+)$`);

/** The annotation with which the file after this one starts, if it needs one. */
export function seamNoteAfter({ syncedSize, size }: DiskFile): string | undefined {
  return syncedSize < size ? `${NAME}:${syncedSize}-${size}` : undefined;
}

/** Whether a file has lost bytes that were not yet synced when the one at `nextPath` began, and no others. */
export function endsBeforeSeam(disk: Disk, { size }: DiskFile, nextPath: string): boolean {
  const next = disk.open(nextPath, 'r');
  try {
    const first = new AofScanner(next, 0).next();
    const note = first !== undefined && 'annotation' in first ? NOTE.exec(first.annotation) : null;
    return note !== null && size >= Number(note[1]) && size < Number(note[2]);
  } finally {
    next.close();
  }
}
