// The reader's script bundles this file, so it imports nothing.

/** Only nothing is 0%, and only all is 100%. */
export function percent(share: number | undefined, decimals = 0): string {
  if (share === undefined) return '–';
  const [rounded, step] = [(100 * share).toFixed(decimals), 10 ** -decimals];
  if (share > 0 && Number(rounded) === 0) return `<${step}%`;
  if (share < 1 && Number(rounded) === 100) return `>${100 - step}%`;
  return `${rounded}%`;
}

export function figure(count: number): string {
  return count.toLocaleString('en');
}

/** As in "1 use" and "2,000 uses". */
export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;
}
