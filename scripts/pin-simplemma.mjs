// Rewrites the list of where each language's table lies in simplemma's wheel, and of its checksum.
// Usage: pip download --no-deps simplemma && node scripts/pin-simplemma.mjs simplemma-*.whl
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fromBufferPromise } from 'yauzl';
import { root } from './shell.mjs';

// English and Russian have analysers of their own. Swahili's table is experimental, and stored otherwise.
const LEFT_OUT = ['en', 'ru', 'sw'];

const path = process.argv[2];
const wheel = readFileSync(path);
const zip = await fromBufferPromise(wheel);
const rows = [];
for await (const entry of zip.eachEntry()) {
  const code = /(\w+)\.plzma$/.exec(entry.fileName)?.[1];
  if (!code || LEFT_OUT.includes(code)) continue;
  const { fileDataStart: start } = await zip.readLocalFileHeaderPromise(entry);
  const packed = wheel.subarray(start, start + entry.compressedSize);
  const checksum = createHash('sha256').update(packed).digest('base64url');
  rows.push(`  ${code}: [${start}, ${packed.length}, '${checksum}'],\n`);
}
writeFileSync(
  join(root, 'src/text/inflections/pins.ts'),
  `// Written by scripts/pin-simplemma.mjs.
import type { Pin } from './package-index.js';

export const WHEEL = '${basename(path)}';

export const PINS: Record<string, Pin> = {
${rows.join('')}};
`,
);
