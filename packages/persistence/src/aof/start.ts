/** How a server with `appendonly yes` comes by its data, and by the file that it goes on to append to. */
import { existsSync } from 'node:fs';
import { type Kernel, stopwatchMs } from '@cinnabar/kernel';
import { Disk, type DiskFile } from '../disk.ts';
import { Loading } from '../loading.ts';
import { Snapshots } from '../snapshot/snapshots.ts';
import type { AofFolder } from './folder.ts';
import { partsOf } from './manifest.ts';
import { appendFilename } from './parameters.ts';
import { Replay } from './replay.ts';
import { BaseDraft } from './rewrite.ts';

/** `loadSnapshot` is called if there is no AOF yet, which is then built from what that loaded. */
export async function startFromFiles(
  kernel: Kernel,
  folder: AofFolder,
  loadSnapshot: () => Promise<void>,
): Promise<DiskFile> {
  const disk = kernel.get(Disk);
  const name = kernel.config.get(appendFilename);
  const singlePath = kernel.config.resolvePath(name);
  await folder.open();
  const parts = partsOf(folder.manifest);
  // An earlier start may have listed the single file and stopped before it had moved it.
  const isUnmoved = parts.length === 1 && parts[0]!.name === name && !existsSync(folder.pathOf(name));
  if ((parts.length === 0 || isUnmoved) && existsSync(singlePath)) {
    await replay(kernel, [singlePath]);
    await folder.update((old) => ({ ...old, base: { name, sequence: 1 } }));
    disk.rename(singlePath, folder.pathOf(name));
    disk.syncFolderOf(singlePath);
    kernel.log.notice(`Moved the single AOF ${singlePath} into its folder, as the base`);
  } else if (parts.length === 0) {
    await loadSnapshot();
    return createFirstFiles(kernel, folder);
  } else
    await replay(
      kernel,
      parts.map((part) => folder.pathOf(part.name)),
    );

  const last = folder.manifest.increments.at(-1);
  if (last === undefined) return (await folder.addIncrement()).file;
  // A server that was killed during a rewrite may have left these unsynced, and later writes count on them.
  for (const { name } of folder.manifest.increments.slice(0, -1)) {
    const earlier = disk.open(folder.pathOf(name), 'r+');
    await earlier.syncLater().finally(() => earlier.close());
  }
  if (folder.manifest.history.length > 0) await folder.update();
  return disk.open(folder.pathOf(last.name), 'a');
}

async function replay(kernel: Kernel, paths: string[]): Promise<void> {
  const loading = kernel.get(Loading);
  const startedMs = stopwatchMs();
  const replayed = new Replay(kernel);
  await loading.run(replayed.run(paths));
  loading.provenance = replayed;
  kernel.log.notice(`DB loaded from append only file: ${((stopwatchMs() - startedMs) / 1000).toFixed(3)} seconds`);
}

async function createFirstFiles(kernel: Kernel, folder: AofFolder): Promise<DiskFile> {
  const draft = new BaseDraft(kernel, folder);
  try {
    kernel.get(Snapshots).writeNow((bytes) => draft.file.writeNow(bytes), draft.createEncoder());
    const base = await draft.commit();
    kernel.log.notice(`Creating AOF base file ${base.name} on server start`);
    return (await folder.addIncrement(base)).file;
  } finally {
    draft.file.discard();
  }
}
