import type { Range } from './analyser.js';

// What gives away a URL, an e-mail address, a handle, a path, a file's name or an identifier.
const SIGN =
  /:\/\/|\bwww\.|@\w|\w[_\\]\w|(?<![^\s"'(])[.~]{0,2}\/\w|\w\.(?:com|org|net|edu|gov|io|html?|php|js|ts|py|json|xml|csv|txt|pdf|jpe?g|png|zip|exe)\b/g;
const ADDRESS_CHARACTER = /[\w\-./:@\\?&=%#~+]/;

/** Drops the words that are only a piece of an address. Both lie in `sentence`, in order. */
export function outsideAddresses<T extends Range>(words: T[], text: string, sentence: Range): T[] {
  if (words.length === 0) return words;
  const part = text.slice(sentence.start, sentence.end);
  const addresses: Range[] = [];
  SIGN.lastIndex = 0;
  for (let sign = SIGN.exec(part); sign; sign = SIGN.exec(part)) {
    let start = sign.index;
    let end = SIGN.lastIndex;
    while (ADDRESS_CHARACTER.test(part[start - 1] ?? '')) start--;
    while (ADDRESS_CHARACTER.test(part[end] ?? '')) end++;
    SIGN.lastIndex = end;
    while (end > start && '.:?'.includes(part[end - 1]!)) end--;
    addresses.push({ start: sentence.start + start, end: sentence.start + end });
  }
  if (addresses.length === 0) return words;

  let next = 0;
  return words.filter(({ start, end }) => {
    while (next < addresses.length && addresses[next]!.end <= start) next++;
    const address = addresses[next];
    return !address || end <= address.start || (start <= address.start && end >= address.end);
  });
}
