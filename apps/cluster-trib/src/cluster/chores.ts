import { decodeUtf8, encodeUtf8 } from '@cinnabar/bytes';
import {
  attempt,
  backUp,
  findProblems,
  importKeys,
  isMaster,
  type Member,
  parseAddress,
  TopologyError,
} from '@cinnabar/topology';
import { Option } from 'commander';
import { integerFrom } from '../arguments.ts';
import type { Session } from '../session.ts';
import { countOf } from '../terminal.ts';
import {
  ANY_NODE,
  beginMigration,
  commandOnCluster,
  type MigrateFlags,
  printVerdict,
  withMigrateFlags,
} from './shared.ts';

interface ImportFlags extends MigrateFlags {
  readonly from: string;
  readonly fromUser?: string;
  readonly fromPass?: string;
  readonly fromAskpass?: boolean;
  readonly copy?: boolean;
}

function formatReply(reply: unknown): string {
  if (Array.isArray(reply)) return reply.map(formatReply).join('\n');
  return decodeUtf8(String(reply ?? ''));
}

/** Node has already replaced any byte that is not UTF-8, and the word would then name another key. */
function commandWord(word: string, earlier: string[] = []): string[] {
  if (!word.includes('\ufffd')) return [...earlier, encodeUtf8(word)];
  throw new TopologyError('A word of the command is not UTF-8: send it to each node with redis-cli');
}

/** Prints each node's outcome, and goes on past a failure. */
async function onEveryNode(
  session: Session,
  entry: string,
  isChosen: (node: Pick<Member, 'flags'>) => boolean,
  work: (node: Member) => Promise<string>,
): Promise<void> {
  const { members, absentees } = await session.readCluster(entry);
  const failures = absentees.filter(isChosen).map(({ problem }) => problem);
  for (const member of members.filter(isChosen)) {
    const outcome = await attempt(work(member));
    if (outcome instanceof TopologyError) failures.push(outcome.message);
    else session.terminal.line(`${member.address}: ${outcome}`);
  }
  if (failures.length > 0) throw new TopologyError(failures.join('\n'));
}

export function addCall(session: Session): void {
  session.program
    .command('call')
    .description('run a command on every node')
    .argument('<host:port>', ANY_NODE)
    .argument('<command...>', 'the command; put -- before it if a word starts with a dash', commandWord)
    .addOption(new Option('--only-masters', 'leave out the replicas').conflicts('onlyReplicas'))
    .option('--only-replicas', 'leave out the masters')
    .action((entry: string, words: string[], flags: { onlyMasters?: boolean; onlyReplicas?: boolean }) =>
      onEveryNode(
        session,
        entry,
        (node) => !(isMaster(node) ? flags.onlyReplicas : flags.onlyMasters),
        ({ address }) => session.connections.call(address, ...words).then(formatReply),
      ),
    );
}

export function addSetTimeout(session: Session): void {
  session.program
    .command('set-timeout')
    .description('set cluster-node-timeout on every node, and save it')
    .argument('<host:port>', ANY_NODE)
    .argument('<milliseconds>', 'the silence after which a node is suspected', integerFrom(100))
    .action((entry: string, timeoutMs: number) => {
      const set = async ({ address }: Member): Promise<string> => {
        await session.connections.call(address, 'CONFIG', 'SET', 'cluster-node-timeout', timeoutMs);
        const saving = await attempt(session.connections.call(address, 'CONFIG', 'REWRITE'));
        if (saving instanceof TopologyError)
          throw new TopologyError(`Set until the next restart only: ${saving.message}`);
        return 'set and saved';
      };
      return onEveryNode(session, entry, () => true, set);
    });
}

export function addImport(session: Session): void {
  const command = commandOnCluster(session, 'import', "move a plain server's keys into the cluster")
    .requiredOption('--from <host:port>', 'the server')
    .option('--from-user <name>', 'its ACL user')
    .option('--from-pass <password>', 'its password')
    .option('--from-askpass', 'ask for its password')
    .option('--copy', 'leave the keys on the server too');
  withMigrateFlags(command).action(async (host, port, flags: ImportFlags) => {
    const source = parseAddress(flags.from);
    const password = flags.fromAskpass ? await session.terminal.askSecret(`Password of ${source}: `) : flags.fromPass;
    const count = await importKeys(session.connections, await session.readCluster(host, port), source, {
      ...beginMigration(session, flags),
      sourceCredentials: { username: flags.fromUser, password },
      copy: flags.copy,
    });
    session.terminal.ok(`Imported ${countOf(count, 'key')}.`);
  });
}

export function addBackup(session: Session): void {
  session.program
    .command('backup')
    .description("save each master's snapshot, and the layout")
    .argument('<host:port>', ANY_NODE)
    .argument('<folder>', 'where to put the files')
    .action(async (entry: string, folder: string) => {
      const cluster = await session.readCluster(entry);
      await backUp(session.connections, cluster, folder, session.begin());
      printVerdict(session, cluster, findProblems(cluster));
      if (session.hasFailed) session.terminal.problem(`The backup in ${folder} may lack keys, because of the above.`);
      else session.terminal.ok(`The backup is in ${folder}.`);
    });
}
