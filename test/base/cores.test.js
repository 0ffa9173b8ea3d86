import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'ava';
import { cpuQuota } from '../../dist/base/cores.js';
import { freshPath } from '../support/index.js';

function quotaWith(memberships, groupFiles) {
  const root = freshPath('root');
  for (const [name, text] of [
    ['proc/self/cgroup', memberships],
    ...Object.entries(groupFiles).map(([name, text]) => [`sys/fs/cgroup/${name}`, text]),
  ]) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), `${text}\n`);
  }
  return cpuQuota(root);
}

test('cgroup v2: the tightest quota of the group and its parents holds', (t) => {
  t.is(quotaWith('0::/', { 'cpu.max': '150000 100000' }), 1.5);
  const nested = { 'pod/cpu.max': '200000 100000', 'pod/app/cpu.max': 'max 100000' };
  t.is(quotaWith('0::/pod/app', nested), 2);
  t.is(quotaWith('0::/pod/app', { ...nested, 'pod/app/cpu.max': '25000 50000' }), 0.5);
});

test('cgroup v1: a container finds its quota at the top of the mount', (t) => {
  const memberships = '5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/unified';
  const files = { 'cpu/cpu.cfs_quota_us': 300000, 'cpu/cpu.cfs_period_us': 100000 };
  t.is(quotaWith(memberships, files), 3);
  t.is(quotaWith(memberships, { ...files, 'cpu/cpu.cfs_quota_us': -1 }), Infinity);
});

test('with no quota, or no control groups, there is no limit', (t) => {
  t.is(quotaWith('0::/', { 'cpu.max': 'max 100000' }), Infinity);
  t.is(cpuQuota(freshPath('nothing')), Infinity);
});
