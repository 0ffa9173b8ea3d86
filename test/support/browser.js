import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { testIf } from './index.js';

const executablePath = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, 'chromium'))
  .find(existsSync);

export const browserTest = testIf(executablePath, 'chromium is not installed');

/** A page in a real browser, which closes with the test. */
export async function newPage(t) {
  const browser = await chromium.launch({ executablePath });
  t.teardown(() => browser.close());
  return browser.newPage();
}
