// Other ways in which people type a sentence. Each keeps the offsets, so the labels carry over.

const MINOR_WORD = /^(?:an?|the|and|or|but|of|in|on|at|to|for|by|with|from|as)$/;
const QUERY_WORDS = [1, 1, 1, 2, 2, 3, 3, 4, 5];
const COMMAND =
  /(?<=\b(?:can|could|will|would|should|must|may|[Pp]lease|(?:how|order|used|able|want|need|try|tried|have|had) to) )(?!(?:be|have|not|also)\b|\w+ly\b)[a-z]+(?: [\w'-]+){1,7}/;

const upper = (text) => text.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
const lower = (text) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
const capitalised = (text) => text.replace(/^[a-z]/, upper);
const everyWord = (text) => text.replace(/(?<![\w'’])[a-z]/g, upper);
const headline = (text) =>
  text.replace(/(?<![\w'’])[a-z]+/g, (word) => (MINOR_WORD.test(word) ? word : capitalised(word)));
const asIs = (text) => text;

function weighted(random, choices) {
  let left = random.next();
  for (const [share, choice] of choices) {
    left -= share;
    if (left < 0) return choice;
  }
  return asIs;
}

/** `text` is as long as the sentence, and the student reads the part from `start` to `end`. */
export function viewOf(sentence, random, { titles, capitals, lowerCase, queries, commands = 0 }) {
  const command = random.next() < commands && commandIn(sentence);
  if (command) return command;
  if (random.next() < queries) return queryOf(sentence, random);
  const cased = weighted(random, [
    [titles / 2, everyWord],
    [titles / 2, headline],
    [capitals, upper],
    [
      capitals / 4,
      (text) =>
        text.replace(/\b[a-z]{3,}\b/g, (word) => (random.next() < 0.1 ? upper(word) : word)),
    ],
    [lowerCase, lower],
  ]);
  const dropsStop = sentence.endsWith('.') && random.next() < (cased === asIs ? 0.05 : 0.4);
  return { text: cased(sentence), start: 0, end: sentence.length - Number(dropsStop) };
}

/** `We must restart the engine, as…` holds `Restart the engine`. */
function commandIn(sentence) {
  const match = COMMAND.exec(sentence);
  if (!match) return undefined;
  const [start, end] = [match.index, match.index + match[0].length];
  return { text: sentence.slice(0, start) + capitalised(sentence.slice(start)), start, end };
}

function queryOf(sentence, random) {
  const words = [...sentence.matchAll(/\p{L}[\p{L}'’-]*/gu)];
  if (words.length === 0) return { text: sentence, start: 0, end: sentence.length };
  const first = random.below(words.length);
  const query = words.slice(first, first + random.pick(QUERY_WORDS));
  const [start, end] = [query[0].index, query.at(-1).index + query.at(-1)[0].length];
  const written = sentence.slice(start, end);
  // Cut out alone, a name would teach that any lone capitalised word is one.
  if (query.length === 1 && written !== lower(written)) return { text: sentence, start: 0, end };
  const cased = weighted(random, [
    [0.2, lower],
    [0.35, capitalised],
    [0.2, everyWord],
    [0.04, upper],
  ]);
  return { text: sentence.slice(0, start) + cased(written) + sentence.slice(end), start, end };
}
