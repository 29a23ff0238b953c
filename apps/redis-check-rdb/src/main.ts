import { checkRdb } from '@cinnabar/persistence';
import { assemble, readConfig, VERSION_LINE } from '@cinnabar/server';

const USAGE = `Usage: redis-check-rdb <file.rdb>

Loads a snapshot as the server would, and says where and how it is damaged.`;

async function main([path, ...rest]: string[]): Promise<boolean> {
  if (path === '--version' || path === '-v') {
    console.log(VERSION_LINE.replace('Redis server', 'redis-check-rdb'));
    return true;
  }
  if (path !== undefined && !path.startsWith('-') && rest.length === 0)
    return checkRdb(assemble(readConfig({})), path, console.log);
  console.log(USAGE);
  return path === '--help' || path === '-h';
}

// The server that lends its types has timers of its own.
void main(process.argv.slice(2)).then((isGood) => process.stdout.write('', () => process.exit(isGood ? 0 : 1)));
