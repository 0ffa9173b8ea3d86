import { openingOf } from '../base/output-file.js';

// Version 0.1's report has only its title to tell it by.
const MARK =
  /^<meta name="generator" content="polyseme">$|^<title>What polyseme learned<\/title>$/m;

/** Whether polyseme wrote this HTML file. */
export async function isOwnPage(path: string): Promise<boolean> {
  return MARK.test(await openingOf(path).catch(() => ''));
}
