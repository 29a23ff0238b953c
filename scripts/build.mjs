// Brings dist/ up to date through turbo's cache, and says nothing unless that fails.
import { spawnSync } from 'node:child_process';

const env = { TURBO_TELEMETRY_DISABLED: '1', ...process.env };
const { status, stdout, stderr } = spawnSync('turbo run bundle --no-update-notifier', { env, shell: true });
if (status !== 0) {
  console.error(`${stdout}${stderr}`);
  process.exitCode = 1;
}
