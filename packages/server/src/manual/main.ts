/** Writes the pages of the manual that derive from declarations. With `--check`, fails instead if one is stale. */
import { readFileSync, writeFileSync } from 'node:fs';
import { assemble, readConfig } from '../assemble.ts';
import { commandsPage } from './commands-page.ts';
import { configurationPage } from './configuration-page.ts';

const kernel = assemble(readConfig({ settings: {} }));
const pages = { 'docs/commands.md': commandsPage(kernel), 'docs/configuration.md': configurationPage(kernel) };

for (const [path, text] of Object.entries(pages)) {
  if (!process.argv.includes('--check')) writeFileSync(path, text);
  else if (readFileSync(path, 'utf8').replaceAll('\r\n', '\n') !== text) {
    console.error(`${path} is stale: run npm run docs`);
    process.exitCode = 1;
  }
}
kernel.lifecycle.stop();
