import { CINNABAR_VERSION, REDIS_VERSION } from '@cinnabar/kernel';

/** For --version. It starts as Redis's does, since scripts take the version from its `v=`. */
export const VERSION_LINE = `Redis server v=${REDIS_VERSION} cinnabar=${CINNABAR_VERSION} node=${process.versions.node} bits=64`;
