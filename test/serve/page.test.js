import { browserTest, newPage } from '../support/browser.js';
import { quickModel } from '../support/index.js';
import { startService } from '../support/service.js';

const MARKUP = '"><img src=x onerror=alert(1)>';

async function submit(page, text) {
  await page.getByLabel('Sentence').fill(text);
  await Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
}

const cellsOf = (page, word) =>
  page.locator(`tr:has(mark:text-is("${word}")) td`).allTextContents();

browserTest(
  "shows each word's sense, gloss and alternatives, and keeps text as text",
  async (t) => {
    const senses = [
      { id: 'bird', gloss: 'a large water bird' },
      { id: 'fool', gloss: `a silly, foolish person ${MARKUP}` },
    ];
    const { output } = await quickModel({ targets: { words: [{ lemma: 'goose', senses }] } });
    const url = await startService(t, { model: output, token: 'open-sesame' });
    const page = await newPage(t);
    const requests = new Set();
    page.on('request', (request) => requests.add(request.url()));
    const text = `Wild geese swam on the lake with the ducks, naïvely. ${MARKUP}`;

    await page.goto(url);
    await page.getByLabel('Token').fill('open');
    await submit(page, text);
    t.is(await page.getByRole('alert').textContent(), 'The token is wrong.');
    t.is(await page.locator('table').count(), 0);

    await page.getByLabel('Token').fill('open-sesame');
    await submit(page, text);
    const [, sense, alternatives] = await cellsOf(page, 'geese');
    t.regex(sense, /^\d+% bird a large water bird$/);
    t.true(alternatives.endsWith(`% fool ${senses[1].gloss}`));
    t.is(await page.getByLabel('Sentence').inputValue(), text);
    t.is(await page.locator('img').count(), 0);

    await submit(page, 'Nothing here.');
    t.regex(await page.getByRole('alert').textContent(), /None of the model's words/);
    t.deepEqual([...requests], [`${url}/`]);
  },
);
