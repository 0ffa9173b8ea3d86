/** A unified data file. A token is `word`, or `word/lemma/POS` for an instance. */
export function unifiedXml(texts) {
  const token = (written, id) => {
    const [word, lemma, pos] = written.split('/');
    return lemma
      ? `<instance id="${id}" lemma="${lemma}" pos="${pos}">${word.replaceAll('_', ' ')}</instance>`
      : `<wf lemma="${word.toLowerCase()}" pos="X">${word}</wf>`;
  };
  const sentence = (written, id) => [
    `<sentence id="${id}">`,
    ...written.split(' ').map((word, i) => token(word, `${id}.t${i}`)),
    '</sentence>',
  ];
  const lines = Object.entries(texts).flatMap(([id, sentences]) => [
    `<text id="${id}">`,
    ...sentences.flatMap((written, i) => sentence(written, `${id}.s${i}`)),
    '</text>',
  ]);
  return ['<?xml version="1.0"?>', '<corpus lang="en">', ...lines, '</corpus>', ''].join('\n');
}

/** CoNLL-U, from comments, blank lines and words written as `id form lemma upos misc`. */
export function conllu(text) {
  const lines = text.split('\n').map((indented) => {
    const line = indented.trim();
    if (!/^\d/.test(line)) return line;
    const [id, form, lemma = '_', upos = '_', misc = '_'] = line.split(' ');
    return [id, form, lemma, upos, 'XP', 'A=b', '0', 'dep', '_', misc].join('\t');
  });
  return `${lines.join('\n')}\n\n`;
}
