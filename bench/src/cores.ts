import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

export type Cores = { server: number; load: number };

function allowedCores(): number[] {
  const list = /^Cpus_allowed_list:\s*(\S+)/m.exec(readFileSync('/proc/self/status', 'utf8'))![1]!;
  return list.split(',').flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, i) => first + i);
  });
}

/** Picks a core for servers, and moves this process, and so the load generators that it starts, to another. */
export function claimCores(): Cores {
  const [load, server] = allowedCores();
  if (load === undefined || server === undefined) throw new Error('The benchmark needs two cores');
  execFileSync('taskset', ['--all-tasks', '--cpu-list', '--pid', String(load), String(process.pid)]);
  return { server, load };
}
