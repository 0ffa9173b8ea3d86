// Turns the public data into the files that the teachers and the student learn from.
import { copyFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { OutputFile } from '../../dist/base/output-file.js';
import { Random } from '../../dist/base/random.js';
import { toJsonLine } from '../../dist/corpus/jsonl.js';
import { readDocuments } from '../../dist/index.js';
import { loadWordNet } from '../../dist/inventory/wordnet.js';
import { openLexicon } from '../../dist/model/folder.js';
import { loadAnalyser } from '../../dist/text/english/analyser.js';
import { relativeExamples } from './relatives.mjs';
import { readSemCor } from './semcor.mjs';

// An encyclopaedia's lists of names and dates teach little.
const MOST_NAMES_AND_NUMBERS = 0.22;
const FEWEST_WORDS = 12;

export async function prepare(data, work) {
  const [lexicon, english] = await Promise.all([openLexicon({ words: 'wordnet' }), loadAnalyser()]);
  const wordNet = await loadWordNet();
  const write = async (name, documents) => {
    const claim = { format: 'jsonl', force: true, inputs: { paths: [] } };
    async function* lines() {
      for await (const document of documents) yield toJsonLine(document);
    }
    await (await OutputFile.claim(join(work, name), claim)).write(lines());
  };

  const { training, heldOut } = await readSemCor(
    join(data, 'en/semcor/semcor.data.xml.gz'),
    lexicon,
    english,
  );
  await write('semcor.jsonl.gz', training);
  await write('held-out.jsonl.gz', heldOut);
  for (const name of readdirSync(join(data, 'en/unified')).filter((file) =>
    /^(?:ALL|semeval2007)\./.test(file),
  ))
    copyFileSync(join(data, 'en/unified', name), join(work, name));

  const paragraphs = [];
  for await (const { text } of readDocuments(join(data, 'en/corpus')))
    paragraphs.push(...text.split(/\n+/));
  const random = new Random(1);
  await write(
    'relatives.jsonl.gz',
    relativeExamples(random.shuffled(paragraphs), lexicon, wordNet, english),
  );

  // The teachers label every word of the thesaurus's own sentences, and of the texts that have some labels.
  const dictionary = wordNet.synsetIds().flatMap((id) => {
    const { gloss, examples } = wordNet.synset(id);
    return [gloss, ...examples];
  });
  const passages = training.flatMap(({ text }) => text.match(/(?:.+\n*){1,12}/g));
  const raw = random.shuffled([...paragraphs.filter(isProse), ...dictionary, ...passages]);
  await write(
    'raw.jsonl.gz',
    raw.map((text) => ({ text })),
  );
}

export function isProse(paragraph) {
  const words = paragraph.split(' ');
  return (
    words.length >= FEWEST_WORDS &&
    words.filter((word) => !/^\W?[a-z]/.test(word)).length <= MOST_NAMES_AND_NUMBERS * words.length
  );
}
