import type { Feature } from '@cinnabar/kernel';
import { HashLimits, hashParameters, hashType, Keyspace } from '@cinnabar/keyspace';
import { combinedCommands } from './combined.ts';
import { expireCommands } from './expire.ts';
import { readCommands } from './read.ts';
import { writeCommands } from './write.ts';

export const hashesFeature: Feature = {
  commands: [...readCommands, ...writeCommands, ...expireCommands, ...combinedCommands],
  parameters: hashParameters,
  install(kernel) {
    const { values, expiry } = kernel.get(Keyspace);
    const { fields } = expiry;
    kernel.provide(new HashLimits(kernel.config));
    values.register(hashType);
    kernel.info.add('Stats', () => ({
      expired_subkeys: fields.expiredCount,
      expired_subkeys_active: fields.unreadCount,
    }));
    kernel.statisticsReset.add(() => {
      fields.expiredCount = fields.unreadCount = 0;
    });
  },
};
