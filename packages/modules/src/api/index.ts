/** All that a module sees of the server. This folder imports nothing, so its types stand alone. */
export * from './call.ts';
export * from './module.ts';
export * from './reply.ts';
export * from './value-type.ts';
