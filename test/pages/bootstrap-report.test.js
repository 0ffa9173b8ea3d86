import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import test from 'ava';
import { Commands } from '../../dist/learn/bootstrap/report/commands.js';
import { verdict } from '../../dist/learn/bootstrap/report/verdict.js';
import { browserTest, checkLook, newPage, PHONE } from '../support/browser.js';
import { topicalDocuments } from '../support/corpus.js';
import { CLI, fileWith, freshPath, jsonl, quickModel, TARGETS } from '../support/index.js';

const MARKUP = '<img src=x onerror=alert(1)>';
// Whole tags are taken out of a corpus as it is read.
const SIGNS = '<i & "j"';

async function openReport(t, output) {
  const page = await newPage(t, PHONE);
  page.on('request', (request) => t.regex(request.url(), /\.report\.html$/));
  await page.goto(pathToFileURL(`${output}.report.html`).href);
  return page;
}

const sectionOf = (page, lemma) => page.locator(`section:has(h2:text-is("${lemma}"))`);

/** Runs a word's next command as it is printed, in another folder. */
async function runNext(page, lemma) {
  const command = await sectionOf(page, lemma).locator('.verdict pre').first().innerText();
  const script = `polyseme() { "$NODE" "$CLI" "$@"; }; ${command}`;
  const env = { ...process.env, NODE: process.execPath, CLI };
  return (await promisify(execFile)('sh', ['-c', script], { env, cwd: freshPath('') })).stdout;
}

browserTest('shows how each word was learned, flagged words first, and text as text', async (t) => {
  const documents = topicalDocuments(60).map(({ text }) => ({
    text: text.replaceAll('bank', `bank ${SIGNS}`),
  }));
  const senses = [
    { id: 'bird', gloss: 'a large water bird' },
    { id: 'fool', gloss: `a silly person ${MARKUP}` },
  ];
  const { output } = await quickModel({
    targets: { words: [TARGETS.words[0], { lemma: 'goose', senses }] },
    corpus: fileWith('c.jsonl', jsonl(documents)),
  });
  const page = await openReport(t, output);
  t.deepEqual(await page.locator('h2').allTextContents(), ['goose', 'bank']);
  t.regex(await sectionOf(page, 'goose').locator('.warning').textContent(), /0 real uses/);
  t.regex(await runNext(page, 'goose'), /\[goose\].* bird /);

  const bank = sectionOf(page, 'bank');
  t.regex(await bank.locator('.verdict').textContent(), /No warning.*% sure.*needs \d+%/);
  t.true((await bank.locator('li').first().textContent()).includes(SIGNS));
  t.true((await sectionOf(page, 'goose').innerText()).includes(`person ${MARKUP}`));
  t.is(await page.locator('img').count(), 0);
  await bank.getByText('How it was learned').tap();
  t.regex(await bank.innerText(), /Monosemous relatives: .*riverbank/);
  t.true((await bank.locator('svg rect').count()) > 10);
  await checkLook(t, page);
});

browserTest('shows a missing sense, and each next command runs as printed', async (t) => {
  const sentences = readFileSync(
    new URL('../../bench/pictures-corpus.txt', import.meta.url),
    'utf8',
  );
  const loans = Array.from({ length: 20 }, (_, i) => `The bank lent us ${100 + i} dollars.`);
  const documents = [...sentences.trim().split('\n'), ...loans].map((body) => ({ body }));
  const glosses = {
    mercury: { planet: 'the planet nearest to the Sun', metal: 'a toxic liquid metal' },
    python: { snake: 'a large snake that squeezes its prey', language: 'a programming language' },
    bank: { firm: 'a firm that lends money', company: 'a company that lends money' },
  };
  const words = Object.entries(glosses).map(([lemma, senses]) => ({
    lemma,
    senses: Object.entries(senses).map(([id, gloss]) => ({ id, gloss })),
  }));
  const { output } = await quickModel({
    targets: { words },
    corpus: fileWith("Ann's $texts.jsonl", jsonl(documents)),
    textColumn: 'body',
    encoder: undefined,
    recipe: { sources: ['definitions'] },
  });
  const page = await openReport(t, output);
  const mercury = await sectionOf(page, 'mercury').innerText();
  t.regex(mercury, /Not in your targets.*Roman.*Fit no listed sense.*Mercury/s);
  await checkLook(t, page);

  t.regex(await runNext(page, 'mercury'), /Roman/);
  t.regex(await runNext(page, 'python'), /\[Python\].* language /);
  await runNext(page, 'bank');
  t.true(existsSync(`${output}.review.csv`));
});

test('tells why a word passes that is less sure than a flagged one', async (t) => {
  const origin = { corpus: { paths: ['-'] }, model: 'm', report: freshPath('m.report.html') };
  const commands = await Commands.of({ ...origin, inputs: {} });
  const told = (figures) =>
    verdict({ lemma: 'deck', senses: [], useCount: 50, ...figures }, commands).markup;
  const flagged = told({
    ...{ confidence: 0.85, confidenceNeeded: 0.87, discourseAgreement: 0.4 },
    findings: [{ kind: 'hard-to-tell' }],
  });
  t.regex(flagged, /85\.0% sure.*needs 87%.*only 75% if .* same sense.*agreement 0\.40/);
  t.regex(
    told({ confidence: 0.8, confidenceNeeded: 0.75, discourseAgreement: 0.9, findings: [] }),
    /80\.0% sure.*needs 75%.*because .* same sense.*agreement 0\.90/,
  );
  t.notRegex(flagged, /--corpus/, 'standard input cannot be read again');
});
