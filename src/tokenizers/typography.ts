const PLAIN_TYPOGRAPHY: Record<string, string> = {
  '‘': "'",
  '’': "'",
  ʼ: "'",
  '“': '"',
  '”': '"',
  '\u2010': '-',
  '\u2011': '-',
};

/**
 * Removes differences of typing that some tokenizers would take for other words: separate accents,
 * stress marks, full-width letters, ligatures, curly quotes. `origins` maps the new offsets to the old.
 */
export function plainlyTyped(chunk: string): { text: string; origins?: number[] } {
  if (!/[\p{M}‘’ʼ“”\u2010\u2011\ufb00-\ufb06\uff01-\uff5e]/u.test(chunk)) return { text: chunk };
  let text = '';
  const origins: number[] = [];
  for (const { 0: letter, index } of chunk.matchAll(/.\p{M}{0,8}/gsu)) {
    const form = /^[\ufb00-\ufb06\uff01-\uff5e]/.test(letter) ? 'NFKC' : 'NFC';
    text +=
      PLAIN_TYPOGRAPHY[letter] ??
      letter.replace(/(?<=\p{sc=Cyrillic})[\u0300\u0301]/u, '').normalize(form);
    while (origins.length < text.length) origins.push(index);
  }
  return { text, origins: [...origins, chunk.length] };
}
