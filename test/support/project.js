// Runs the manual's examples as a reader would.
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { packageRoot } from '../../dist/base/paths.js';
import { CLI, folderWith } from './index.js';

export function blocksIn(page, language) {
  const text = readFileSync(join(packageRoot, page), 'utf8');
  return [...text.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(
    ([, code]) => code,
  );
}

/** Runs a program in a new project that has polyseme and MiniSearch installed. */
export async function runInProject(program, ...args) {
  const cwd = folderWith({});
  const bin = join(cwd, 'node_modules/.bin');
  mkdirSync(bin, { recursive: true });
  symlinkSync(packageRoot, join(cwd, 'node_modules/polyseme'));
  symlinkSync(join(packageRoot, 'node_modules/minisearch'), join(cwd, 'node_modules/minisearch'));
  symlinkSync(CLI, join(bin, 'polyseme'));
  const env = { ...process.env, PATH: bin + delimiter + process.env.PATH };
  return (await promisify(execFile)(program, args, { cwd, env })).stdout;
}
