import { aclCommands } from './acl/commands.ts';
import { aclParameters } from './acl/parameters.ts';
import { Pause, pauseCommands } from './clients/pause.ts';
import { ReplyModes, replyCommand } from './clients/reply-modes.ts';
import { clientCommands } from './commands/client.ts';
import { commandCommands } from './commands/command.ts';
import { configCommands } from './commands/config.ts';
import { connectionCommands } from './commands/connection.ts';
import { debugCommands } from './commands/debug.ts';
import { serverCommands } from './commands/server.ts';
import type { Feature } from './kernel.ts';
import { installKernelInfo } from './kernel-info.ts';
import { kernelParameters } from './parameters.ts';

/** What every server has, whatever else it does. It comes first in a list of features. */
export const kernelFeature: Feature = {
  commands: [
    ...connectionCommands,
    ...clientCommands,
    ...pauseCommands,
    replyCommand,
    ...commandCommands,
    ...serverCommands,
    ...configCommands,
    ...debugCommands,
    ...aclCommands,
  ],
  parameters: [...kernelParameters, ...aclParameters],
  install(kernel) {
    kernel.provide(new Pause(kernel));
    kernel.provide(new ReplyModes(kernel));
    installKernelInfo(kernel);
  },
};
