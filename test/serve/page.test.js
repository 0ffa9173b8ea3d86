import test from 'ava';
import { fastify } from 'fastify';
import { load, serve } from '../../dist/index.js';
import polyseme from '../../dist/serve/plugin.js';
import { browserTest, checkLook, newPage, PHONE } from '../support/browser.js';
import { quickModel } from '../support/index.js';
import { openRequest, post, startService, untilMetric } from '../support/service.js';

const MARKUP = '"></textarea><img src=x onerror=alert(1)>';
const RIVER = 'She saw a crane on the bank of the river.';

async function submit(page, text) {
  await page.getByLabel('Text', { exact: true }).fill(text);
  await page.keyboard.press('Control+Enter');
  await page.locator('#result[aria-busy=false]').waitFor({ state: 'attached' });
}

const markOf = (page, word) => page.locator(`mark:text-is("${word}")`).first();
const problemOn = (page) => page.getByRole('alert').textContent();
const focusOn = (page) => page.evaluate(() => document.activeElement.textContent);

/** The glosses in the panel, once all have come. */
async function glossesOn(page) {
  await page.locator('.gloss:empty').first().waitFor({ state: 'detached' });
  return page.locator('.gloss').allTextContents();
}

browserTest("shows all of the text as typed, with the API's answers", async (t) => {
  const url = await startService(t);
  const page = await newPage(t);
  const paragraph = `\n  Bass  guitar\n\n\t“Bass” 😀 swim (slowly) by the river's bank. ${MARKUP}\n`;
  const text = `${paragraph.repeat(60)}\nThe last word is trombone`;
  await page.goto(url);
  await submit(page, text);

  const { spans } = (await post(`${url}/v1/tag`, { text })).body;
  const parts = spans.flatMap((span) => span.parts ?? span).sort((a, b) => a.start - b.start);
  t.is(await page.locator('#reading').textContent(), text);
  t.deepEqual(
    await page.locator('mark').allTextContents(),
    parts.map(({ start, end }) => text.slice(start, end)),
  );
  t.is(await page.locator('img').count(), 0);
  for (const [mark, span] of [
    [page.locator('mark').first(), spans[0]],
    [page.locator('mark').last(), spans.at(-1)],
  ]) {
    await mark.click();
    t.is(await page.locator('.chosen code').textContent(), span.sense);
  }
  await checkLook(t, page);
});

browserTest('the keys reach each word, and its alternatives have glosses', async (t) => {
  const page = await newPage(t);
  await page.goto(await startService(t));
  await submit(page, RIVER);
  for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  t.is(await page.getByRole('heading', { level: 2 }).textContent(), 'saw');
  t.is((await glossesOn(page)).length, 4);

  await page.keyboard.press('ArrowRight');
  t.regex((await glossesOn(page)).join(), /wading bird/);
  t.regex((await glossesOn(page)).join(), /lifts and moves heavy objects/);
  await page.keyboard.press('Escape');
  t.is(await page.locator('.gloss').count(), 0);
  t.is(await focusOn(page), 'crane');
});

test("the page's route glosses the senses of each lemma that a word may be", async (t) => {
  const senses = ['see%2:39:00::', 'saw%1:06:00::'];
  const { body } = await post(
    await startService(t),
    { words: ['saw'], lemma: 'saw', senses },
    { headers: { 'content-type': 'application/json' } },
  );
  t.like(body, [{ lemma: 'see' }, { lemma: 'saw' }]);
});

browserTest("a split verb's parts are one phrase", async (t) => {
  const page = await newPage(t);
  const text = 'She turned the offer down.';
  const [turned, offer, down] = [
    { start: 4, end: 10 },
    { start: 15, end: 20 },
    { start: 21, end: 25 },
  ];
  const spans = [
    { ...turned, parts: [turned, down], lemma: 'turn down', sense: 'refuse', confidence: 0.9 },
    { ...offer, lemma: 'offer', sense: null, confidence: 0.8 },
  ];
  await page.route('**/v1/tag?*', (route) => route.fulfill({ json: { text, spans } }));
  await page.goto(await startService(t));
  await submit(page, text);
  await markOf(page, 'down').click();
  t.deepEqual(await page.locator('[aria-expanded=true]').allTextContents(), ['turned', 'down']);
  t.is(await page.getByRole('heading', { level: 2 }).textContent(), 'turned … down');
  await page.keyboard.press('ArrowRight');
  t.deepEqual(await glossesOn(page), ['None of the listed senses']);
});

browserTest('on a phone, a tap shows the senses without hiding the word', async (t) => {
  const page = await newPage(t, PHONE);
  await page.goto(await startService(t));
  await page.getByText('Try an example').tap();
  await markOf(page, 'crane').waitFor();
  await submit(page, `${'x'.repeat(200)} ${RIVER.repeat(5)} It is a fine, quickly built trombone.`);
  await markOf(page, 'trombone').tap();
  await glossesOn(page);
  const word = await markOf(page, 'trombone').boundingBox();
  const sheet = await page.getByLabel('Senses').boundingBox();
  t.true(word.y >= 0 && word.y + word.height <= sheet.y);
  await checkLook(t, page);
  await page.getByLabel('Close').tap();
  t.is(await page.locator('.gloss').count(), 0);
});

browserTest('keeps the text when the service is busy, refuses or has stopped', async (t) => {
  const service = await serve({ port: 0, threads: 1, maxQueue: 1 });
  t.teardown(() => service.close());
  const { url } = service;
  const page = await newPage(t);
  await page.goto(url);
  const fails = async (message) => {
    await submit(page, RIVER);
    t.regex(await problemOn(page), message);
    t.is(await page.locator('textarea').inputValue(), RIVER);
    t.false(await page.locator('#result').isVisible());
  };

  const { upload } = openRequest(url, 100);
  await untilMetric(url, 'lane_held{lane="short"}', 1);
  await fails(/busy\. Try again in \d+ s/);
  upload.destroy();
  await untilMetric(url, 'lane_held{lane="short"}', 0);
  for (const [answer, message] of [
    [{ status: 502, body: '<h1>Bad Gateway</h1>' }, /status 502/],
    [{ status: 413, body: '' }, /longer than the service takes/],
    [{ status: 200, body: '{"text":"She' }, /broke off/],
  ]) {
    await page.route('**/v1/tag?*', (route) => route.fulfill(answer), { times: 1 });
    await fails(message);
  }

  await submit(page, RIVER);
  t.is(await page.getByRole('alert').count(), 0);
  await service.close();
  await markOf(page, 'bank').click();
  t.regex(await page.locator('#senses .warning').textContent(), /cannot be reached/);
  t.regex(await page.locator('.chosen').textContent(), /sloping land/);
  await fails(/cannot be reached/);
  t.is(page.url(), `${url}/`);
});

browserTest('asks for the token, and keeps it and the text out of every URL', async (t) => {
  const senses = [
    { id: 'bird', gloss: 'a large water bird' },
    { id: 'fool', gloss: `a silly, foolish person ${MARKUP}` },
  ];
  const { output } = await quickModel({ targets: { words: [{ lemma: 'goose', senses }] } });
  const url = await startService(t, { model: output, token: 'open-sesame' });
  const page = await newPage(t, PHONE);
  const requests = new Set();
  page.on('request', (request) => requests.add(request.url()));
  const text = 'Wild geese swam on the lake with the ducks.';
  const token = page.getByLabel('Token');

  await page.goto(url);
  for (const wrong of ['open', 'сезам']) {
    await token.fill(wrong);
    await submit(page, text);
    t.is(await problemOn(page), 'The token is wrong.');
    t.is(await token.inputValue(), '');
    t.is(await page.locator(':focus').getAttribute('id'), 'token');
  }
  await checkLook(t, page);

  await page.keyboard.type('open-sesame\n');
  await markOf(page, 'geese').tap();
  t.is(await markOf(page, 'geese').getAttribute('data-label'), 'bird');
  t.deepEqual(await glossesOn(page), [senses[0].gloss, senses[1].gloss]);
  t.is((await post(url, { words: ['geese'], lemma: 'goose', senses: ['bird'] })).status, 401);

  await submit(page, 'Nothing here.');
  t.regex(await problemOn(page), /None of the model's words/);
  t.deepEqual([...requests], [`${url}/`, `${url}/v1/tag?details&top=4`]);
});

browserTest("works under the plug-in's prefix, with a strict policy", async (t) => {
  const model = await load(undefined, { threads: 1 });
  const app = fastify({ forceCloseConnections: true });
  app.register(polyseme, { model, prefix: '/tools/wsd', allowHost: [], allowOrigin: [] });
  app.addHook('onClose', () => model.close());
  const url = await app.listen({ host: '127.0.0.1', port: 0 });
  t.teardown(() => app.close());
  const page = await newPage(t);
  for (const path of ['/tools/wsd', '/tools/wsd/?from=menu']) {
    const policy = (await page.goto(url + path)).headers()['content-security-policy'];
    t.regex(policy, /^default-src 'none';.* script-src 'sha256-[^' ]+';/);
    t.notRegex(policy, /unsafe/);
    await submit(page, RIVER);
    await markOf(page, 'bank').click();
    t.is((await glossesOn(page)).length, 4);
  }
});
