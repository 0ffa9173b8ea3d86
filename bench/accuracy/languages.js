// node bench/accuracy/languages.js [--split dev|test] [--corpus] [--keep DIR] [NAME…]
// Bootstraps whole inventories with the default settings, and prints the table of docs/languages.md.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { sum } from '../../dist/base/collections.js';
import { withScratchFolder } from '../../dist/base/temporary.js';
import { bootstrap, evaluate } from '../../dist/index.js';
import { dataPath, printHeader, printRow } from './common.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    split: { type: 'string', default: 'test' },
    corpus: { type: 'boolean', default: false },
    keep: { type: 'string' },
  },
});
const { split } = values;

const EUROPARL = { es: 'spanish', it: 'italian', nl: 'dutch' };
const WORDNETS = { es: 'mcr/wn-data-spa', it: 'ita/wn-data-ita', nl: 'nld/wn-data-nld' };
const european = (language, inventory, labels) => ({
  language,
  inventory,
  labels: `dictionaries/${language}/${labels}.jsonl`,
  corpus: `parallel/europarl/${EUROPARL[language]}.jsonl.gz`,
});
const SETS = {
  ...Object.fromEntries(
    Object.entries(WORDNETS).flatMap(([code, wordnet]) => [
      [`${code}-dictionary`, european(code, `dictionaries/${code}/dictionary.csv`, split)],
      [`${code}-wordnet`, european(code, `wordnets/${wordnet}.tab.gz`, `wordnet-${split}`)],
    ]),
  ),
  'ja-wordnet': {
    inventory: 'wordnets/jpn/wn-data-jpn.tab.gz',
    labels: `ja/jsemcor/${split}.jsonl`,
    corpus: 'ja/corpus',
  },
  'en-wordnet': {
    inventory: 'en/oewn/english-wordnet-2025.xml.gz',
    labels: `en/unified/${split === 'dev' ? 'semeval2007' : 'ALL'}.data.xml`,
    corpus: 'en/corpus',
  },
};

const percent = (share) => (100 * share).toFixed(1);
printHeader(
  'Inventory',
  'First sense',
  'Words given',
  'Raw text',
  'Calibration error',
  'Build',
  'Model',
);
await withScratchFolder(async (scratch) => {
  for (const name of positionals.length > 0 ? positionals : Object.keys(SETS)) {
    const { language, inventory, labels, corpus } = SETS[name];
    const output = join(values.keep ?? scratch, name);
    const start = performance.now();
    const model = await bootstrap({
      language,
      inventory: dataPath(inventory),
      corpus: values.corpus ? dataPath(corpus) : [],
      output,
      force: true,
    });
    const seconds = (performance.now() - start) / 1000;
    const given = await evaluate(model, dataPath(labels));
    const found = await evaluate(model, dataPath(labels), { findSpans: true });
    await model.close();
    const bytes = sum(readdirSync(output).map((file) => statSync(join(output, file)).size));
    printRow(
      name,
      ...[given.polysemous.firstSense, given.polysemous, found.polysemous].map(({ recall }) =>
        percent(recall),
      ),
      given.calibrationError.toFixed(3),
      `${seconds.toFixed(0)} s`,
      `${(bytes / 1e6).toFixed(0)} MB`,
    );
  }
});
