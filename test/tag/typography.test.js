// However a text was typed, pasted or wrapped, the shipped model gives it the clean text's senses.
import test from 'ava';
import { load } from '../../dist/index.js';

const model = await load();

const CLEAN =
  `Mr. Smith's café sent two résumés. Then its owner said "we can't give up the bank loan"
  and didn't look up. His naïve plan, e.g. a real estate deal, fell through at 5 o'clock. It's a
  well-known fact that the boys' mother-in-law plays rock 'n' roll in a fine office in New York.`.replace(
    /\s+/g,
    ' ',
  );

const wide = (letter) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0);
const wrapped = (width, lineBreak) => (text) =>
  text.replace(new RegExp(`(.{1,${width}}) `, 'g'), `$1${lineBreak}`);
const answersTo = async (text) =>
  (await model.tag(text)).spans.map(({ sense, confidence }) => [sense, confidence.toFixed(2)]);

for (const [kind, retype] of Object.entries({
  'separate accents': (text) => text.normalize('NFD'),
  'full-width letters': (text) => text.replace(/[a-z]/gi, wide),
  'full-width letters, marks and spaces': (text) =>
    text.replace(/[!-~]/g, wide).replaceAll(' ', '\u3000'),
  'curly quotes': (text) =>
    text.replaceAll(' "', ' “').replaceAll('"', '”').replaceAll(" '", ' ‘').replaceAll("'", '’'),
  'modifier letters as apostrophes': (text) => text.replaceAll("'", '\u02bc'),
  'no-break spaces': (text) => text.replaceAll(' ', '\u00a0'),
  'double spaces': (text) => text.replaceAll(' ', '  '),
  'soft hyphens': (text) => text.replace(/(?<=[a-z]{3})(?=[a-z]{3})/g, '\u00ad'),
  'ligatures and no-break hyphens': (text) => text.replaceAll('fi', 'ﬁ').replaceAll('-', '\u2011'),
  'hard-wrapped lines': wrapped(30, '\n'),
  'a word a line': wrapped(1, '\r\n'),
  'lines indented by spaces': wrapped(17, ' \n    '),
  'lines indented by tabs': wrapped(9, '\n\t'),
})) {
  test(`${kind} change no answer`, async (t) => {
    t.not(retype(CLEAN), CLEAN);
    t.deepEqual(await answersTo(retype(CLEAN)), await answersTo(CLEAN));
  });
}
