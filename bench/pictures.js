// node bench/pictures.js [reader] [report]: retakes docs/reader.png and docs/report.png in Chromium.
// The report's corpus, pictures-corpus.txt, is model-written.
import { execFileSync } from 'node:child_process';
import { copyFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { withScratchFolder } from '../dist/base/temporary.js';
import { bootstrap, serve } from '../dist/index.js';
import { root } from '../scripts/shell.mjs';

const WIDTH = 1080;
const CHOSEN_WORD = 'crane';

// The god Mercury is left out, for the report to find.
const SENSES = {
  mercury: { planet: 'the planet nearest to the Sun', metal: 'a toxic liquid metal' },
  python: { snake: 'a large snake that squeezes its prey', language: 'a programming language' },
};

/** From the top of the page to a little below an element. */
async function take(page, name, last, margin) {
  const { y, height } = await page.locator(last).first().boundingBox();
  const clip = { x: 0, y: 0, width: WIDTH, height: y + height + margin };
  await page.screenshot({ path: join(root, `docs/${name}.png`), fullPage: true, clip });
}

async function reader(page) {
  const service = await serve({ port: 0 });
  await page.goto(service.url);
  await page.getByText('Try an example').click();
  await page.locator(`mark:text-is("${CHOSEN_WORD}")`).first().click();
  await page.locator('.gloss:empty').first().waitFor({ state: 'detached' });
  await take(page, 'reader', '#result', 20);
  await service.close();
}

function report(page) {
  return withScratchFolder(async (folder) => {
    const [corpus, output] = [join(folder, 'texts.txt'), join(folder, 'model')];
    await copyFile(join(root, 'bench/pictures-corpus.txt'), corpus);
    const words = Object.entries(SENSES).map(([lemma, glosses]) => ({
      lemma,
      senses: Object.entries(glosses).map(([id, gloss]) => ({ id, gloss })),
    }));
    const recipe = { sources: ['definitions'] };
    await (await bootstrap({ targets: { words }, corpus, output, recipe })).close();
    const markup = await readFile(`${output}.report.html`, 'utf8');
    await page.setContent(markup.replaceAll(folder, '/home/you'));
    await take(page, 'report', 'section > .uses', 8);
  });
}

const PICTURES = { reader, report };
const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
const browser = await chromium.launch({ executablePath });
const viewport = { width: WIDTH, height: 1200 };
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PICTURES))
  await PICTURES[name](await browser.newPage({ viewport, deviceScaleFactor: 1.5 }));
await browser.close();
