import type { Feature } from '@cinnabar/kernel';
import { Keyspace, SetLimits, setParameters, setType } from '@cinnabar/keyspace';
import { algebraCommands } from './algebra.ts';
import { memberCommands } from './members.ts';

export const setsFeature: Feature = {
  commands: [...memberCommands, ...algebraCommands],
  parameters: setParameters,
  install(kernel) {
    kernel.provide(new SetLimits(kernel.config));
    kernel.get(Keyspace).values.register(setType);
  },
};
