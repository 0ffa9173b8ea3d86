import { spawnSync } from 'node:child_process';
import { folderWith } from './index.js';

/** Put before a command, it makes mounts that only that command sees. */
export const withMounts = (script) => [
  ...['unshare', '--map-root-user', '--mount'],
  ...['bash', '-ec', `${script}; exec "$@"`, 'bash'],
];

const [command, ...args] = withMounts(`mount -t tmpfs tmpfs ${folderWith({})}`);
export const canMount = spawnSync(command, [...args, 'true']).status === 0;
