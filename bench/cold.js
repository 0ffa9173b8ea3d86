import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { root } from '../scripts/shell.mjs';

export const CLI = join(root, 'dist/cli/main.js');
const REPORT_MEMORY =
  'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

/** Runs Node in a new process, and gives its wall time and peak memory. */
export function cold(args) {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ['--import', REPORT_MEMORY, ...args], {
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
  });
  const seconds = (performance.now() - start) / 1000;
  const lines = stderr.trim().split('\n');
  const megabytes = Math.round(lines.pop() / 1024);
  return { seconds, megabytes, failure: status === 0 ? undefined : lines.join('\n') };
}
