import manifest from '../../../package.json' with { type: 'json' };

/** The Redis whose commands and behaviour we offer. Clients switch features on by it. */
export const REDIS_VERSION = '8.2.0';
export const CINNABAR_VERSION: string = manifest.version;
