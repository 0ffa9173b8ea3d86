import { pathToFileURL } from 'node:url';
import { evaluate } from '../../dist/index.js';
import { browserTest, newPage } from '../support/browser.js';
import { topicalDocuments } from '../support/corpus.js';
import { fileWith, freshPath, jsonl, quickModel, TARGETS } from '../support/index.js';

const MARKUP = '<img src=x onerror=alert(1)>';

browserTest(
  'both reports show in a browser, need no other file, and keep text as text',
  async (t) => {
    const documents = topicalDocuments(60).map(({ text }) => ({
      text: text.replaceAll('bank', `bank ${MARKUP}`),
    }));
    const { model, output } = await quickModel({
      targets: { words: [TARGETS.words[0], TARGETS.words[2]] },
      corpus: fileWith('c.jsonl', jsonl(documents)),
    });
    const report = freshPath('scores.html');
    const mistake = {
      text: `A bank loan ${MARKUP}`,
      spans: [{ start: 2, end: 6, gold: ['river'] }],
    };
    await evaluate(model, fileWith('gold.jsonl', jsonl([mistake])), { report });

    const page = await newPage(t);
    const requests = [];
    page.on('request', (request) => requests.push(request.url()));

    await page.goto(pathToFileURL(`${output}.report.html`).href);
    t.deepEqual(await page.locator('h2').allTextContents(), ['bank', 'goose']);
    t.regex(await page.locator('#word-1 + .warning').textContent(), /0 real use/);
    t.regex(await page.locator('body').textContent(), /Monosemous relatives: .*riverbank/);
    t.true((await page.locator('svg rect').count()) > 10);
    t.true((await page.locator('li').first().textContent()).includes(MARKUP));

    await page.goto(pathToFileURL(report).href);
    t.is(await page.locator('td .flag').textContent(), '1');
    t.true((await page.locator('td:has(mark)').textContent()).includes(MARKUP));
    t.is(requests.length, 2);
  },
);
