/** What a client says about how its own commands are to be routed. */
import type { CommandDeclaration } from '@cinnabar/kernel';
import { Router } from '../router.ts';
import { ANY_TIME, command } from './shared.ts';

const asking = command({
  name: 'asking',
  summary: 'Lets the next command use a slot that is being imported, as an ASK redirection requires.',
  arity: 1,
  flags: ['fast'],
  categories: ['connection'],
  run({ kernel, client, reply }) {
    kernel.get(Router).asking.add(client);
    reply.ok();
  },
});

function readingMode(name: string, summary: string, method: 'add' | 'delete'): CommandDeclaration {
  return command({
    name,
    summary,
    arity: 1,
    flags: [...ANY_TIME, 'fast'],
    categories: ['connection'],
    run({ kernel, client, reply }) {
      kernel.get(Router).reading[method](client);
      reply.ok();
    },
  });
}

export const connectionCommands = [
  asking,
  readingMode('readonly', "Lets the connection read its master's keys from a replica.", 'add'),
  readingMode('readwrite', 'Ends READONLY.', 'delete'),
];
