import page from 'virtual:dashboard-page';
import { ConfigError } from '@cinnabar/config';
import { startDashboard } from './dashboard.ts';
import { readSettings } from './settings.ts';

async function main(): Promise<void> {
  const dashboard = await startDashboard(readSettings(process.argv, process.env), page, console.log);
  const stop = () => dashboard.close().then(() => process.exit());
  process.once('SIGINT', stop).once('SIGTERM', stop);
}

main().catch((error: unknown) => {
  console.error(error instanceof ConfigError ? `cinnabar-dashboard: ${error.message}` : error);
  process.exit(1);
});
