import { pathToFileURL } from 'node:url';
import { count, load } from '../../dist/index.js';
import { browserTest, checkLook, newPage, PHONE } from '../support/browser.js';
import { fileWith, freshPath, jsonl } from '../support/index.js';
import { fixture, TEXTS } from '../support/tiny.js';

browserTest(
  "the chart fits a phone, and its bars are as long as their senses' shares",
  async (t) => {
    const model = await load(fixture('models/v1/bert'), { threads: 1 });
    const documents = TEXTS.map((text, i) => ({ text, source: i % 2 ? '<b>News</b>' : 'Blogs' }));
    const chart = freshPath('chart.html');
    const rows = await count(model, fileWith('in.jsonl', jsonl(documents)), {
      by: 'source',
      chart,
    });
    const page = await newPage(t, PHONE);
    await page.goto(pathToFileURL(chart).href);
    await checkLook(t, page);
    t.is(await page.getByRole('rowheader', { name: '<b>News</b>' }).count(), rows.length / 2);
    const shares = await page.$$eval('.share', (bars) =>
      bars.map((bar) => (bar.getBBox().width / bar.previousSibling.getBBox().width).toFixed(2)),
    );
    t.deepEqual(
      shares,
      rows.map(({ share }) => share.toFixed(2)),
    );
  },
);
