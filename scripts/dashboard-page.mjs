// Builds the dashboard's page, as a module that its executable imports.
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { build } from 'rolldown';

const FOLDER = resolve('apps/dashboard/page');
const MODULE_ID = 'virtual:dashboard-page';

const read = (path) => readFileSync(resolve(FOLDER, path), 'utf8');

export async function buildDashboardPage() {
  const built = await build({
    input: `${FOLDER}/main.tsx`,
    platform: 'browser',
    tsconfig: `${FOLDER}/tsconfig.json`,
    write: false,
    output: { format: 'esm', minify: true },
  });
  const sheets = readdirSync(`${FOLDER}/styles`).sort();
  const styles = [createRequire(FOLDER).resolve('uplot/dist/uPlot.min.css'), ...sheets.map((name) => `styles/${name}`)];
  const files = {
    '/': { type: 'text/html', text: read('index.html') },
    '/icon.svg': { type: 'image/svg+xml', text: read('icon.svg') },
    '/page.css': { type: 'text/css', text: styles.map(read).join('\n') },
    '/page.js': { type: 'text/javascript', text: built.output[0].code },
  };
  const plugin = {
    name: 'dashboard-page',
    resolveId: { filter: { id: /^virtual:dashboard-page$/ }, handler: () => MODULE_ID },
    load: { filter: { id: /^virtual:dashboard-page$/ }, handler: () => `export default ${JSON.stringify(files)};` },
  };
  return { built, plugin };
}
