import type { Disk } from '../disk.ts';
import { DraftFile } from '../draft-file.ts';

const COPY_BYTES = 2 ** 20;

/**
 * Shortens a file to `size`, having first put the rest in a file beside it, whose path it returns. A damaged length in
 * the middle of a log looks just like a torn end, so the bytes may be all that is left of good commands.
 */
export function cutTail(disk: Disk, path: string, size: number, nowMs: number): string {
  const tailPath = `${path}.cut-${nowMs}-at-${size}`;
  const file = disk.open(path, 'r+');
  const draft = new DraftFile(disk, `${path}.cut.tmp`);
  try {
    for (let at = size; at < file.size; at += COPY_BYTES) {
      const bytes = Buffer.allocUnsafe(Math.min(COPY_BYTES, file.size - at));
      file.read(bytes, at);
      draft.writeNow(bytes);
    }
    draft.commitNow(tailPath);
    file.truncate(size);
    file.sync();
  } finally {
    draft.discard();
    file.close();
  }
  return tailPath;
}
