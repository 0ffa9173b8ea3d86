import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { packageRoot } from '../../dist/base/paths.js';
import { parseJsonl } from '../support/index.js';
import { blocksIn, runInProject as run } from '../support/project.js';

const blocks = (language) => blocksIn('README.md', language);

test('npm start prints the lines that are shown', async (t) => {
  const withoutLayout = (text) => text.replace(/ +/g, ' ').replace(/ 0\.\d\d /g, ' ');
  const printed = withoutLayout(
    await run(process.execPath, join(packageRoot, 'scripts/start.mjs')),
  );
  for (const line of withoutLayout(blocks('text')[0]).trim().split('\n'))
    t.true(printed.includes(line), line);
});

test('the program prints what its comment says', async (t) => {
  const [code] = blocks('js');
  const printed = (await run(process.execPath, '--input-type=module', '-e', code)).replace(
    /\s+/g,
    ' ',
  );
  t.true(printed.startsWith(/\/\/ (.*)…/.exec(code)[1]), printed);
});

test('the commands learn a sense and stack it over the shipped model', async (t) => {
  const script = blocks('sh').find((code) => code.includes('bootstrap'));
  const [{ spans }] = parseJsonl(await run('sh', '-ec', script));
  t.deepEqual(
    spans.map(({ lemma }) => lemma),
    ['write', 'compiler', 'python'],
  );
  t.is(spans[2].sense, 'language');
});

test('every link in the manual leads to a file, and to a heading in it', (t) => {
  const docs = readdirSync(join(packageRoot, 'docs')).filter((name) => name.endsWith('.md'));
  const anchorsOf = (text) =>
    [...text.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  for (const page of ['README.md', 'models/README.md', ...docs.map((name) => `docs/${name}`)]) {
    const path = join(packageRoot, page);
    for (const [link, file, anchor] of readFileSync(path, 'utf8').matchAll(
      /\]\(([^)#:]*)(?:#([^)]*))?\)/g,
    )) {
      const target = readFileSync(file ? join(path, '..', file) : path, 'utf8');
      t.true(!anchor || anchorsOf(target).includes(anchor), `${page}: ${link}`);
    }
  }
});
