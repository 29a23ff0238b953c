import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { launch, projectRoot, run, temporaryFolder } from '../support/index.ts';

const timeout = 300_000;
const manifest = JSON.parse(readFileSync(join(projectRoot, 'package.json'), 'utf8'));
const scratch = mkdtempSync(join(tmpdir(), 'cinnabar-install-'));
const repository = join(scratch, 'repository');

/** As in a user's shell: without the settings and the PATH entries of the npm command that runs these tests. */
const env = {
  ...Object.fromEntries(
    Object.keys(process.env).flatMap((name) =>
      /^npm_(package|lifecycle|config_(local_)?prefix)/.test(name) ? [[name, undefined]] : [],
    ),
  ),
  PATH: process.env.PATH?.split(':')
    .filter((folder) => !folder.includes('node_modules/.bin'))
    .join(':'),
};

async function succeed(cwd: string, program: string, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await run(program, args, { cwd, env, timeoutMs: timeout });
  expect(code, `${program} ${args.join(' ')}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

// A repository of the working tree as it stands, so that uncommitted changes are tested too.
beforeAll(async () => {
  const files = await succeed(projectRoot, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0')) {
    if (file && existsSync(join(projectRoot, file))) cpSync(join(projectRoot, file), join(repository, file));
  }
  await succeed(repository, 'git', 'init');
  await succeed(repository, 'git', 'add', '--all');
  await succeed(repository, 'git', '-c', 'user.name=test', '-c', 'user.email=test@localhost', 'commit', '-m', 'Test');
});
afterAll(() => rmSync(scratch, { recursive: true }));

async function expectExecutablesToRun(folder: string): Promise<void> {
  for (const name of Object.keys(manifest.bin)) {
    expect(await succeed(folder, join(folder, name), '--version')).toMatch(/\d+\.\d+\.\d+/);
  }
  const client = await (await launch({ path: join(folder, 'redis-server') })).connect();
  expect((await client.info('server')).cinnabar_version).toBe(manifest.version);
}

const CONSUMER = `
import { once } from 'node:events';
import { connect } from 'node:net';
import { startServer } from 'cinnabar';

async function main(): Promise<void> {
  const server = await startServer({ port: 0 });
  const url: string = server.url;
  // @ts-expect-error The port is a number, which would go unnoticed if the types did not resolve.
  const port: string = server.port;
  const [reply] = await once(connect(server.port, '127.0.0.1').end('PING\\r\\n'), 'data');
  await server.close();
  console.log(String(reply).trim(), url.endsWith(port));
}
void main();
`;

async function expectLibraryToWork(project: string): Promise<void> {
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', types: ['node'], rootDir: '.' };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  for (const file of ['consumer.mts', 'consumer.cts']) writeFileSync(join(project, file), CONSUMER);
  await succeed(project, join(projectRoot, 'node_modules/.bin/tsc'));
  for (const file of ['consumer.mjs', 'consumer.cjs'])
    expect(await succeed(project, 'node', file)).toBe('+PONG true\n');
}

test('npm start sets up a fresh clone and serves', { timeout }, async () => {
  const server = await launch({ wrapper: ['npm', 'start', '--prefix', repository], path: '--', env });
  const client = await server.connect();
  client.write('PING\r\nSHUTDOWN NOSAVE\r\n');
  expect(await server.exited).toEqual({ code: 0, signal: null });
});

async function pack(): Promise<string> {
  const tarball = join(scratch, `${manifest.name}-${manifest.version}.tgz`);
  if (!existsSync(tarball)) await succeed(repository, 'npm', 'pack', '--pack-destination', scratch);
  return tarball;
}

describe.each([
  { source: 'a packed tarball', locate: pack },
  { source: 'a git URL', locate: async () => `git+file://${repository}` },
])('installed from $source', { timeout }, ({ locate }) => {
  test('into a project, the executables run and the library works with its types', async () => {
    const project = temporaryFolder();
    writeFileSync(join(project, 'package.json'), '{ "private": true }');
    await succeed(project, 'npm', 'install', '--no-audit', await locate(), '@types/node@20');
    await expectExecutablesToRun(join(project, 'node_modules/.bin'));
    await expectLibraryToWork(project);
  });

  test('globally, the executables run', async () => {
    const prefix = temporaryFolder();
    await succeed(prefix, 'npm', 'install', '--no-audit', '--global', '--prefix', prefix, await locate());
    await expectExecutablesToRun(join(prefix, 'bin'));
  });
});
