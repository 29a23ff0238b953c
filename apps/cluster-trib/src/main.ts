import { readFileSync } from 'node:fs';
import type { ConnectionOptions } from 'node:tls';
import { CINNABAR_VERSION } from '@cinnabar/kernel/version';
import { clientTlsOptions } from '@cinnabar/net';
import { Command } from 'commander';
import { addClusterCommands } from './cluster/index.ts';
import { addFailover, addStatus } from './deployment.ts';
import { addDrill } from './local/drill.ts';
import { addUp } from './local/up.ts';
import { Session } from './session.ts';

type Login = Partial<Record<'user' | 'pass' | 'sentinelPass' | 'cacert' | 'cert' | 'key' | 'sni', string>> &
  Partial<Record<'askpass' | 'tls' | 'insecure', boolean>>;

function tlsOptions({ tls, insecure, cacert, cert, key, sni }: Login): ConnectionOptions | undefined {
  if (!(tls || insecure || cacert || cert || key || sni)) return undefined;
  return clientTlsOptions({ authorities: cacert ? [cacert] : undefined, cert, key, sni, insecure }, readFileSync);
}

function addLogin(session: Session, command: Command): void {
  command
    .optionsGroup('Connection:')
    .option('--user <name>', 'the ACL user')
    .option('-a, --pass <password>', 'the password; REDISCLI_AUTH keeps it out of the process list')
    .option('--askpass', 'ask for the password')
    .option('--tls', 'connect with TLS, which the next five imply')
    .option('--cacert <file>', 'the authority that signed the nodes')
    .option('--cert <file>', "this client's certificate")
    .option('--key <file>', "this client's private key")
    .option('--sni <name>', 'the server name to ask for')
    .option('--insecure', "do not verify the nodes' certificates")
    .hook('preAction', async () => {
      const login = command.opts<Login>();
      const password = login.askpass ? await session.terminal.askSecret('Password: ') : login.pass;
      session.connectWith({
        username: login.user,
        password: password ?? process.env.REDISCLI_AUTH,
        sentinel: { password: login.sentinelPass },
        tls: tlsOptions(login),
      });
    });
}

const program = new Command('cluster-trib')
  .description('Starts, manages and drills clusters and Sentinel deployments, of Cinnabar, Redis or Valkey.')
  .version(CINNABAR_VERSION);
const session = new Session(program);
program.commandsGroup('Clusters:');
addClusterCommands(session);
program.commandsGroup('Any deployment:');
addStatus(session);
addFailover(session);
for (const command of program.commands) addLogin(session, command);
program.commandsGroup('On this machine:');
addUp(session);
addDrill(session);
program.commandsGroup('Help:').helpCommand(true);

void session.run(process.argv.slice(2)).then((code) => {
  process.exitCode = code;
});
