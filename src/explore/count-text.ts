import { aligned } from '../base/columns.js';
import { tableLine } from '../base/table.js';
import { toJsonLine } from '../corpus/jsonl.js';
import { percent } from '../pages/figures.js';
import { shortened } from '../tag/concordance.js';
import type { SenseCount } from './count-tally.js';

export const COUNT_FORMATS = ['table', 'jsonl', 'json', 'csv', 'tsv'] as const;

const BAR_CHARS = 20;

/** Rounded outwards, so that it never looks surer than it is. */
export function intervalOf({ low, high }: SenseCount): string {
  return `${Math.floor(100 * low)}–${Math.ceil(100 * high)}%`;
}

export function groupOf({ group }: SenseCount): string | undefined {
  return group === '' ? '(blank)' : group;
}

/** Solid up to the interval, and shaded within it: darker up to the share. */
function barOf({ low, share, high }: SenseCount): string {
  const [solid, dark, light] = [low, share, high].map((end) => Math.round(BAR_CHARS * end));
  return '█'.repeat(solid!).padEnd(dark!, '▓').padEnd(light!, '░');
}

function asTable(rows: readonly SenseCount[], by?: string): string {
  const lines = rows.map((row, i) => {
    const isNewWord = row.word !== rows[i - 1]?.word;
    const isNewSense = isNewWord || row.sense !== rows[i - 1]?.sense;
    return [
      isNewWord ? row.word : '',
      isNewSense ? row.sense : '',
      ...(by ? [groupOf(row)!] : []),
      String(row.count).padStart('count'.length),
      percent(row.share, 1).padStart('100.0%'.length),
      intervalOf(row),
      barOf(row),
      isNewSense ? shortened(row.gloss) : '',
    ];
  });
  const header = ['word', 'sense', ...(by ? [by] : []), 'count', ' share', '95%', '', 'gloss'];
  return rows.length > 0 ? aligned([header, ...lines]) : '';
}

export function countText(
  rows: readonly SenseCount[],
  format: (typeof COUNT_FORMATS)[number],
  by?: string,
): string {
  if (format === 'table') return asTable(rows, by);
  if (format === 'json') return toJsonLine(rows);
  if (format === 'jsonl') return rows.map(toJsonLine).join('');
  const columns = (
    ['word', 'sense', 'group', 'count', 'uses', 'share', 'low', 'high', 'gloss'] as const
  ).filter((name) => by || name !== 'group');
  return [columns, ...rows.map((row) => columns.map((name) => row[name]))]
    .map((cells) => tableLine(cells, format === 'csv' ? ',' : '\t'))
    .join('');
}
