import type { Feature } from '@cinnabar/kernel';
import { FileExtensions } from '@cinnabar/rdb';
import { evalCommands } from './eval-commands.ts';
import { functionCommands } from './functions/commands.ts';
import { librarySection, storageCommands } from './functions/storage.ts';
import { busyReplyThreshold } from './parameters.ts';
import { type CreateScratchServer, Scripting } from './scripting.ts';

export { Scripting };

/** Needs persistence to be installed first, to save functions with the keys. */
export function scriptingFeature(createScratchServer: CreateScratchServer): Feature {
  return {
    commands: [...evalCommands, ...functionCommands, ...storageCommands],
    parameters: [busyReplyThreshold],
    install(kernel) {
      const { libraries } = kernel.provide(new Scripting(kernel, createScratchServer));
      kernel.get(FileExtensions).sections.push(librarySection(libraries));
    },
  };
}
