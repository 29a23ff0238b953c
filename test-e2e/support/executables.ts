import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export type Implementation = 'cinnabar' | 'redis' | 'valkey';

export const projectRoot = fileURLToPath(new URL('../..', import.meta.url));

function peerFolder(peer: 'redis' | 'valkey'): string {
  const variable = `${peer.toUpperCase()}_BIN`;
  const folder = process.env[variable];
  if (folder) return folder;
  throw new Error(
    `${variable} is not set. It names the folder with ${peer}-server. To install that from conda-forge:\n` +
      `  micromamba create -y -p ~/peers/${peer} -c conda-forge ${peer}-server\n` +
      `  export ${variable}=~/peers/${peer}/bin`,
  );
}

/** The path of a program, named as Redis names it. CINNABAR_BIN points our own tests at another build. */
export function executable(implementation: Implementation, program = 'redis-server'): string {
  const ours = implementation === 'cinnabar';
  const folder = ours ? (process.env.CINNABAR_BIN ?? join(projectRoot, 'dist/bin')) : peerFolder(implementation);
  const path = resolve(folder, implementation === 'valkey' ? program.replace('redis', 'valkey') : program);
  if (!existsSync(path)) throw new Error(`${path} is missing${ours ? ': run `npm run build`' : ''}`);
  return path;
}
