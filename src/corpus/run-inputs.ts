import { dirname, relative, sep } from 'node:path';
import { unique } from '../base/collections.js';
import { isWithin, realPathOf, statOf } from '../base/file-system.js';
import type { Inputs } from '../base/output-checks.js';
import { formatOfName } from './input-formats.js';
import { type InputFile, listFiles } from './list-files.js';
import { keyFileBeside } from './unified.js';

/**
 * What a run's outputs must keep clear of. `corpus` is every path that is read as documents, and
 * `others` are its targets, recipes, models and the like, of which only the paths count.
 */
export async function inputsOf(
  corpus: readonly string[],
  others: readonly unknown[] = [],
  listed?: readonly InputFile[],
): Promise<Inputs> {
  const files = listed ?? (await listFiles(corpus));
  const paths = files.map(({ path }) => path);
  // A link may lead from a corpus folder to a folder elsewhere, which is then read too.
  const parents = files.filter(({ isInFolder }) => isInFolder).map(({ path }) => dirname(path));
  const folders = new Map<string, string>();
  for (const path of unique([...corpus, ...parents]))
    if ((await statOf(path))?.isDirectory()) folders.set(path, await realPathOf(path));

  return {
    paths: [
      ...paths,
      ...[...(await Promise.all(paths.map(keyFileBeside))), ...others].filter(
        (other) => typeof other === 'string',
      ),
    ],
    corpusThatReads: (path) => [...folders].find(([, folder]) => isReadFrom(folder, path))?.[0],
  };
}

function isReadFrom(folder: string, path: string): boolean {
  const isHidden = `${sep}${relative(folder, path)}`.includes(`${sep}.`);
  return isWithin(path, folder) && !isHidden && formatOfName(path) !== undefined;
}
