import test from 'ava';
import { excerpt } from '../../dist/pages/excerpt.js';

/** What is shown on each side of a word, with no ellipses. */
function sidesOf(before, after) {
  const usage = { text: `${before}@${after}`, start: before.length, end: before.length + 1 };
  return /">…(.*)<mark>@<\/mark>(.*)…</su.exec(excerpt(usage).markup).slice(1);
}

test('cuts between words, wherever they fall', (t) => {
  for (let shift = 0; shift < 12; shift++) {
    const pad = ' '.repeat(shift + 1);
    const words = 'well-meaning '.repeat(20);
    const shown = sidesOf(words + pad, pad + words).join(' ');
    t.deepEqual([...new Set(shown.split(/ +/))], ['well-meaning']);
  }
});

test('with no spaces, it cuts no word or character in two', (t) => {
  for (const unit of ['図書館、', '👨‍👩‍👧']) {
    for (const pad of ['', '.', '..']) {
      for (const side of sidesOf(unit.repeat(40) + pad, pad + unit.repeat(40)))
        t.regex(side, /^(?:図書館|👨‍👩‍👧|[、.])+$/u);
    }
  }
});
