// Benchmarks and scripts reach into dist/, and are too slow to run here, so a renaming could break them unseen.
import { readdirSync, readFileSync } from 'node:fs';
import test from 'ava';

const ROOT = new URL('../../', import.meta.url);
const FOLDERS = [
  'bench',
  'bench/accuracy',
  'bench/speed',
  'bench/width',
  'scripts',
  'scripts/shipped-model',
];
const FROM_DIST = /^import \{([^}]+)\} from '([^']*\/dist\/[^']+)'/gm;

test('all that the benchmarks and scripts import from the library exists', async (t) => {
  const files = FOLDERS.flatMap((folder) =>
    readdirSync(new URL(folder, ROOT))
      .filter((name) => /\.m?js$/.test(name))
      .map((name) => new URL(`${folder}/${name}`, ROOT)),
  );
  for (const file of files) {
    for (const [, names, path] of readFileSync(file, 'utf8').matchAll(FROM_DIST)) {
      const exported = await import(new URL(path, file));
      for (const [, name] of names.matchAll(/(\w+)(?: as \w+)?/g))
        t.true(name in exported, `${file} imports ${name}`);
    }
  }
});
