import test from 'ava';
import { fileWith, quickModel } from '../support/index.js';

async function wordsFound(table, text, language) {
  const { model } = await quickModel({ targets: fileWith('senses.csv', table), language });
  const { spans } = await model.tag(text);
  return spans.map(({ start, end }) => text.slice(start, end));
}

test("a model finds its words' regular forms, and keeps to a word's letter case", async (t) => {
  const table = `word,sense,gloss,pos,caseSensitive
work,run,to function as a machine does,VERB,
work,toil,to do a job for pay,VERB,
Rust,language,a programming language,NOUN,yes
Rust,game,a video game,NOUN,yes`;
  const text = 'The motor worked despite the rust, and she works in Rust.';
  t.deepEqual(await wordsFound(table, text), ['worked', 'works', 'Rust']);
});

test('a French model finds its word after an elision', async (t) => {
  const table = 'word,sense,gloss\nordre,commande,une consigne\nordre,rangement,une disposition';
  const text = "L'ordre du jour est un mot d’ordre.";
  t.deepEqual(await wordsFound(table, text, 'fr'), ['ordre', 'ordre']);
});
