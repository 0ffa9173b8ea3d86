// How the English models do on today's writing, from raw text. models/README.md has the figures.
//   node bench/accuracy/todays-english.js [MODEL] [PART…]
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load, readDocuments } from '../../dist/index.js';
import { loadWordNet } from '../../dist/inventory/wordnet.js';
import { isInLowerCase } from '../../dist/lexicon/entries.js';
import { PARTS_OF_SPEECH } from '../../dist/text/analyser.js';
import { ntrexLines } from '../../scripts/sense-encoder/parallel.mjs';
import {
  NTREX_TRAINING_LINES,
  treebankSentences,
} from '../../scripts/shipped-model/marked-sentences.mjs';

const data = process.env.POLYSEME_DATA;
const [folder = 'default', ...chosen] = process.argv.slice(2);
const [model, wordNet] = await Promise.all([load(folder), loadWordNet()]);

const tallies = new Map();
function tally(name, isSo) {
  const [so, all] = tallies.get(name) ?? [0, 0];
  tallies.set(name, [so + Number(isSo), all + 1]);
}

async function* tagged(items) {
  let next = 0;
  for await (const { spans } of model.tagAll(items.map(({ text }) => text)))
    yield [items[next++], spans];
}

const covering = (spans, word) =>
  spans.find((span) =>
    (span.parts ?? [span]).some(({ start, end }) => start < word.end && word.start < end),
  );

function isCommonWord({ lemma, synset }) {
  const spellings = wordNet.synset(synset)?.lemmas.filter((l) => l.toLowerCase() === lemma) ?? [];
  return spellings.every(isInLowerCase);
}

const PARTS = {
  async web() {
    const sentences = [];
    for await (const one of treebankSentences(join(data, 'en/web/ewt-dev.conllu.gz')))
      sentences.push(one);
    for await (const [{ words }, spans] of tagged(sentences)) {
      for (const [i, word] of words.entries()) {
        const span = covering(spans, word);
        const isListed = wordNet.senses(word.lemma).some(({ pos }) => pos === word.pos);
        if (word.pos === 'PROPN')
          tally('names with a common sense', span ? isCommonWord(span) : false);
        if (PARTS_OF_SPEECH.includes(word.pos) && isListed)
          tally('listed content words with no sense', !span);
        if (word.relation !== 'compound:prt' || i <= word.head + 1) continue;
        const phrase = `${words[word.head].lemma} ${word.lemma}`;
        if (wordNet.senses(phrase).some(({ pos }) => pos === 'VERB'))
          tally('split verbs found', covering(spans, words[word.head])?.lemma === phrase);
      }
      for (const { parts } of spans.filter((span) => span.parts)) {
        const [verb, particle] = parts.map(({ start }) =>
          words.findIndex((word) => word.start === start),
        );
        const { head, relation } = words[particle] ?? {};
        tally(
          'split finds that the treebank links',
          head === verb && /^(?:compound:prt|advmod)$/.test(relation),
        );
      }
    }
  },

  async capitals() {
    const documents = [];
    for await (const one of readDocuments(join(data, 'en/unified/ALL.data.xml')))
      documents.push(one);
    const letters = {
      'as written': /$^/g,
      'in Title Case': /(?<![\w'])[a-z]/g,
      'in capitals': /[a-z]/g,
    };
    for (const [name, pattern] of Object.entries(letters)) {
      const cased = documents.map((one) => ({
        ...one,
        text: one.text.replace(pattern, (c) => c.toUpperCase()),
      }));
      for await (const [document, spans] of tagged(cased)) {
        const found = new Map(spans.map(({ start, end, sense }) => [`${start} ${end}`, sense]));
        for (const { start, end, gold } of document.spans)
          tally(`ALL ${name}`, gold.includes(found.get(`${start} ${end}`)));
      }
    }
  },

  async languages() {
    for (const code of ['fra', 'deu', 'spa']) {
      const lines = (await ntrexLines(data, code)).slice(NTREX_TRAINING_LINES);
      for await (const [{ text }, spans] of tagged(lines.map((text) => ({ text })))) {
        for (const { 0: word, index } of text.matchAll(/\p{L}+/gu))
          tally(
            `words with a sense, ${code}`,
            Boolean(covering(spans, { start: index, end: index + word.length })),
          );
      }
    }
  },

  async senses() {
    const lines = readFileSync(new URL('new-senses.tsv', import.meta.url), 'utf8').match(
      /^[^#\n].*/gm,
    );
    const sentences = lines.map((line) => {
      const [gold, marked] = line.split('\t');
      const [start, end] = [marked.indexOf('['), marked.indexOf(']') - 1];
      return { gold: gold.split(' '), text: marked.replace(/[[\]]/g, ''), start, end };
    });
    for await (const [{ gold, ...word }, spans] of tagged(sentences)) {
      const sense = covering(spans, word)?.sense;
      const isNew = gold[0].startsWith('new:');
      tally(isNew ? 'new senses right' : 'old senses right', gold.includes(sense));
      if (!isNew)
        tally("old senses given one of WordNet's", Boolean(sense) && !sense.startsWith('new:'));
    }
  },
};

for (const name of chosen.length > 0 ? chosen : Object.keys(PARTS)) await PARTS[name]();
for (const [name, [so, all]] of tallies)
  console.log(`${((100 * so) / all).toFixed(1)}% of ${all}\t${name}`);
await model.close();
