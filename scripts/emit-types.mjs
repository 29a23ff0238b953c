// Writes the library's types to dist/, for ES modules and for CommonJS: the public API's file, and those it refers to.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { posix as path } from 'node:path';

const API = 'packages/server/src/api';
const SPECIFIER = /(?<=\b(?:from|import)\s*\(?['"])(?:\.[^'"]*\.ts|@cinnabar\/[^'"]+)(?=['"])/g;

/** Has the compiler declare every module that the API uses, in `folder`, laid out as the repository is. */
function declareAll(folder) {
  const root = process.cwd();
  const compilerOptions = { noEmit: false, declaration: true, emitDeclarationOnly: true, noCheck: true };
  // Reached through node_modules, the workspace's packages would count as libraries and be left out.
  const paths = {
    '@cinnabar/modules/api': [`${root}/${moduleOf('@cinnabar/modules/api')}.ts`],
    '@cinnabar/*': [`${root}/packages/*/src/index.ts`],
  };
  const config = {
    extends: `${root}/tsconfig.json`,
    compilerOptions: { ...compilerOptions, paths, rootDir: root, outDir: '.' },
    files: [`${root}/${API}.ts`],
    include: [],
  };
  writeFileSync(`${folder}/tsconfig.json`, JSON.stringify(config));
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', folder], { stdio: 'inherit' });
}

function moduleOf(specifier, importer) {
  if (specifier.startsWith('.')) return path.join(path.dirname(importer), specifier.slice(0, -'.ts'.length));
  const [, name, ...folders] = specifier.split('/');
  return path.join('packages', name, 'src', ...folders, 'index');
}

/** Copies the declarations that the API reaches, with specifiers that resolve outside this repository. */
function publish(folder, declarationExtension, importExtension) {
  const modules = new Set([API]);
  for (const module of modules) {
    const text = readFileSync(`${folder}/${module}.d.ts`, 'utf8').replace(SPECIFIER, (specifier) => {
      const target = moduleOf(specifier, module);
      modules.add(target);
      return `./${path.relative(path.dirname(module), target)}${importExtension}`;
    });
    mkdirSync(`dist/types/${path.dirname(module)}`, { recursive: true });
    writeFileSync(`dist/types/${module}${declarationExtension}`, text);
  }
  const entry = `/// <reference types="node" />\nexport * from './types/${API}${importExtension}';\n`;
  writeFileSync(`dist/index${declarationExtension}`, entry);
}

const folder = mkdtempSync('dist/declarations-');
try {
  declareAll(folder);
  publish(folder, '.d.ts', '.js');
  publish(folder, '.d.cts', '.cjs');
} finally {
  rmSync(folder, { recursive: true });
}
