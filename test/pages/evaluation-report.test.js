import { pathToFileURL } from 'node:url';
import { evaluate, load } from '../../dist/index.js';
import { browserTest, checkLook, newPage, PHONE } from '../support/browser.js';
import { fileWith, freshPath, jsonl } from '../support/index.js';

const MARKUP = '<img src=x onerror=alert(1)>';

function labelled(text, word, gold) {
  const start = text.indexOf(word);
  return { text, spans: [{ start, end: start + word.length, gold }] };
}

browserTest('gives the result, the warnings, and the worst words first with glosses', async (t) => {
  const gold = [
    labelled('She plays the trombone.', 'trombone', 'trombone%1:06:00::'),
    labelled('The crane lifted the beam.', 'crane', MARKUP),
    labelled(`The bank raised its interest rates. ${MARKUP}`, 'bank', 'bank%1:17:01::'),
    labelled('The bank gave us a loan.', 'bank', 'bank%1:17:01::'),
  ];
  const model = await load(undefined, { threads: 1 });
  const report = freshPath('scores.html');
  const warnings = [];
  const onWarning = (message) => warnings.push(message);
  await evaluate(model, fileWith('gold.jsonl', jsonl(gold)), { report, onWarning });

  const page = await newPage(t, PHONE);
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(report).href);
  t.regex(await page.locator('main > :first-child').textContent(), /default.* 25\.0% .*\(1 of 4\)/);
  t.is(warnings.length, 1);
  t.deepEqual(await page.locator('.warning').allTextContents(), warnings);
  t.deepEqual(await page.locator('summary b').allTextContents(), ['bank', 'crane', 'trombone']);

  const bank = page.locator('#word-0');
  t.regex(await bank.locator('dl').innerText(), /Right\s+sloping land.*Given\s+a financial/s);
  t.is(await bank.locator('td .flag').textContent(), '2');
  t.true((await bank.locator('.uses').textContent()).includes(MARKUP));

  t.false(await page.locator('#word-1').isVisible());
  await page.getByRole('link', { name: 'crane' }).tap();
  await page.locator('#word-1').waitFor();
  await checkLook(t, page);
  t.is(await page.locator('img').count(), 0);
  t.is(requests.length, 1);
});
