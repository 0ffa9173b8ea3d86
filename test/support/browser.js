import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import test from 'ava';
import { chromium } from 'playwright-core';
import { testIf } from './index.js';

const executablePath = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, 'chromium'))
  .find(existsSync);

// One browser at a time.
export const browserTest = testIf(executablePath, 'chromium is not installed', test.serial);

export const PHONE = { viewport: { width: 390, height: 780 }, hasTouch: true };

/** A page in a real browser, which closes with the test. A script's error or a breach of its policy fails the test. */
export async function newPage(t, options) {
  const browser = await chromium.launch({ executablePath });
  t.teardown(() => browser.close());
  const page = await browser.newPage(options);
  page.on('pageerror', (error) => t.fail(error.stack));
  page.on('console', (line) => /Security Policy|Trusted/.test(line.text()) && t.fail(line.text()));
  return page;
}

/** In light and in dark: the page is no wider than its window, and all its text has WCAG's contrast. */
export async function checkLook(t, page) {
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    t.is(
      await page.evaluate(() => document.documentElement.scrollWidth),
      page.viewportSize().width,
    );
    t.deepEqual(await page.evaluate(faintText), [], colorScheme);
  }
}

/** Runs in the browser. */
function faintText() {
  const luminance = (colour) => {
    const [red, green, blue] = colour.match(/[\d.]+/g).map((value) => {
      const share = value / 255;
      return share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4;
    });
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const groundOf = (element) => {
    const { backgroundColor } = getComputedStyle(element);
    return backgroundColor === 'rgba(0, 0, 0, 0)'
      ? groundOf(element.parentElement)
      : backgroundColor;
  };
  const isFaint = (element, pseudo) => {
    const colours = [getComputedStyle(element, pseudo).color, groundOf(element)];
    const [darker, lighter] = colours.map(luminance).sort((a, b) => a - b);
    return (lighter + 0.05) / (darker + 0.05) < 4.5;
  };
  return [...document.querySelectorAll('body :not(meter, script)')]
    .filter((element) => isFaint(element) || isFaint(element, '::after'))
    .map((element) => element.outerHTML.slice(0, 80));
}
