import { humanBytes } from '@cinnabar/bytes';
import type { Context } from '../connect.ts';
import { Failure } from '../failure.ts';
import { textOf } from '../format.ts';
import { poll } from './poll.ts';

const HEADING = `------- data ------ --------------------- load -------------------- - child -
keys       mem      clients blocked requests            connections          `;
const ROWS_PER_HEADING = 20;
const ACTIVITIES = { rdb_bgsave_in_progress: 'SAVE', aof_rewrite_in_progress: 'AOF', loading: 'LOAD' };

export async function showStatistics(context: Context): Promise<void> {
  const { options, output } = context;
  let rows = 0;
  let earlierRequests: number | undefined;
  for await (const { reply } of poll(context, 'INFO', options.intervalMs || 1000)) {
    const info = textOf(reply);
    if (reply.type === 'error') throw new Failure(`ERROR: ${info}`);
    const field = (name: string): number => Number(new RegExp(`^${name}:(\\d+)`, 'm').exec(info)?.[1] ?? 0);
    const keys = [...info.matchAll(/^db\d+:keys=(\d+)/gm)].reduce((sum, [, count]) => sum + Number(count), 0);
    const requests = field('total_commands_processed');
    const activities = Object.entries(ACTIVITIES).flatMap(([name, label]) => (field(name) ? [label] : []));
    const cells = [
      `${keys}`.padEnd(11),
      humanBytes(field('used_memory')).padEnd(8),
      ` ${field('connected_clients')}`.padEnd(9),
      `${field('blocked_clients')}`.padEnd(8),
      `${requests} (+${Math.max(requests - (earlierRequests ?? requests), 0)})`.padEnd(19),
      ` ${field('total_connections_received')}`.padEnd(13),
      activities.join('+'),
    ];
    earlierRequests = requests;
    if (rows++ % ROWS_PER_HEADING === 0) output.line(HEADING);
    output.line(cells.join(''));
  }
}
