import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';

let cores: number | undefined;

/** How many threads this process can keep busy. On Node 20, `availableParallelism` ignores a container's quota. */
export function usableCores(): number {
  cores ??= Math.min(availableParallelism(), Math.ceil(cpuQuota()));
  return cores;
}

/** The least quota, in cores, of this process's control groups and their parents. */
export function cpuQuota(root = '/'): number {
  const mount = join(root, 'sys/fs/cgroup');
  const memberships = read(join(root, 'proc/self/cgroup'));
  const v1 = /^\d+:(?:\w+,)*cpu(?:,\w+)*:(.*)/m.exec(memberships)?.[1];
  const v2 = /^0::(.*)/m.exec(memberships)?.[1];
  // A container may see its own group at the top of the mount, whatever the group's path is.
  const names = (v1 ?? v2 ?? '').split('/');
  const quotas = names.map((_, depth) => {
    const folder = join(mount, v1 ? 'cpu' : '', ...names.slice(0, depth + 1));
    const [quota, period] = v1
      ? [read(join(folder, 'cpu.cfs_quota_us')), read(join(folder, 'cpu.cfs_period_us'))]
      : read(join(folder, 'cpu.max')).split(' ');
    return Number(quota) / Number(period);
  });
  return Math.min(...quotas.filter((quota) => quota > 0)); // no limit is -1 or "max"
}

function read(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return ''; // another system, or a group that sets no limit
  }
}
