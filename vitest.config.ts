import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const root = fileURLToPath(new URL('.', import.meta.url));
/** Started inside a package, vitest runs that package's tests only. */
const scope = relative(root, process.cwd()) || '.';

/** Folders of test-e2e whose tests need more than Node. Each is a project of its own. */
const SPECIAL = ['peers', 'install', 'containers', 'browser'];

function project(name: string, include: string, exclude: string[] = []) {
  return {
    root,
    test: {
      name,
      include: [include],
      exclude: ['**/node_modules/**', ...exclude],
      // No module holds state, so a worker loads each once for all its test files.
      isolate: false,
      // These only catch hangs: a busy machine must not fail a test.
      testTimeout: 60_000,
      hookTimeout: 60_000,
    },
  };
}

export default defineConfig({
  root,
  test: {
    maxWorkers: '100%',
    projects: [
      project(
        'node',
        `${scope}/**/*.test.ts`,
        SPECIAL.map((folder) => `test-e2e/${folder}/**`),
      ),
      ...(scope === '.' ? SPECIAL : []).map((folder) => project(folder, `test-e2e/${folder}/**/*.test.ts`)),
    ],
  },
});
