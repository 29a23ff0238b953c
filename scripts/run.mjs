// Runs a TypeScript program of this repository, which Node 20 cannot do itself: `node scripts/run.mjs FILE [ARGS...]`.
import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'rolldown';
import { viteImportGlobPlugin } from 'rolldown/experimental';

/** Lets each module find files beside its source, as it does under vitest. */
const sourceUrls = {
  name: 'source-urls',
  transform: (code, id) => code.replaceAll('import.meta.url', JSON.stringify(pathToFileURL(id).href)),
};

const [input] = process.argv.splice(2, 1);
const file = resolve(`node_modules/.cache/run-${process.pid}.mjs`);
await build({
  input,
  platform: 'node',
  external: /^(?!@cinnabar\/)[@a-z][\w@/:.-]*(?<!\.ts)$/,
  transform: { target: 'node20' },
  plugins: [sourceUrls, viteImportGlobPlugin({ root: process.cwd() })],
  output: { file, codeSplitting: false },
});
process.once('exit', () => rmSync(file));
// An ordinary exit, unlike death by a signal, runs the hooks that stop child processes.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
await import(pathToFileURL(file).href);
