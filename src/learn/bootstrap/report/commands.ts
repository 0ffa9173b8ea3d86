import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { statOf } from '../../../base/file-system.js';
import { STANDARD_INPUT } from '../../../base/files.js';
import type { Inputs } from '../../../base/output-checks.js';
import type { Resources } from '../../options.js';

/** What the commands need to know of the run. */
export interface Origin extends Pick<Resources, 'corpus' | 'language'> {
  inventory?: string;
  model: string;
  report: string;
  inputs: Inputs;
}

/** The commands that the report offers, for a POSIX shell. Their paths are absolute, so they run in any folder. */
export class Commands {
  private constructor(
    private readonly origin: Origin,
    /** False if there was none, or it came through a pipe. */
    readonly canReadCorpus: boolean,
    private readonly reviewPath: string,
  ) {}

  static async of(origin: Origin): Promise<Commands> {
    const { paths } = origin.corpus;
    const kept = await Promise.all(paths.map(isKept));
    return new Commands(
      origin,
      kept.length > 0 && !kept.includes(false),
      await freeReviewPath(origin),
    );
  }

  trySentence(sentence: string): string {
    return polyseme('tag', ...this.model, '--format', 'table', '--text', sentence);
  }

  listUses(lemma: string): string {
    return polyseme('tag', ...this.corpus, ...this.model, '--only', lemma, '--format', 'table');
  }

  discover(lemma: string): string {
    const { language, inventory } = this.origin;
    return polyseme(
      ...['discover', '--words', lemma, '--corpus', ...this.corpus],
      ...flag('--language', language === 'en' ? undefined : language),
      ...flag('--inventory', inventory && resolve(inventory)),
    );
  }

  /** Several words may offer it, so it has --force, which never replaces answers. */
  review(): string {
    const output = ['--output', this.reviewPath, '--force'];
    return polyseme('review', ...this.model, '--corpus', ...this.corpus, ...output);
  }

  /** What to add to the bootstrap command once the review is filled in. */
  get reviewFlags(): string {
    return `--labelled ${quoted(this.reviewPath)} --force`;
  }

  private get model(): string[] {
    return ['--model', resolve(this.origin.model)];
  }

  private get corpus(): string[] {
    const { paths, encoding, inputFormat, textColumn } = this.origin.corpus;
    return [
      ...paths.map((path) => resolve(path)),
      ...flag('--encoding', encoding),
      ...flag('--input-format', inputFormat),
      ...flag('--text-column', textColumn),
    ];
  }
}

async function isKept(path: string): Promise<boolean> {
  if (path === STANDARD_INPUT || /^\/dev\/(?:stdin|fd\/)/.test(path)) return false;
  const stats = await statOf(path);
  return Boolean(stats?.isFile() || stats?.isDirectory());
}

/** Beside the report, unless a later run would then read it as part of the corpus. */
async function freeReviewPath({ report, inputs }: Origin): Promise<string> {
  const beside = report.replace(/\.report\.html$/, '.review');
  const stem = inputs.corpusThatReads?.(`${beside}.csv`)
    ? join(tmpdir(), basename(beside))
    : beside;
  for (let round = 1; ; round++) {
    const path = `${stem}${round > 1 ? `-${round}` : ''}.csv`;
    if (!(await statOf(path))) return path;
  }
}

function flag(name: string, value: string | undefined): string[] {
  return value === undefined ? [] : [name, value];
}

function polyseme(...words: string[]): string {
  return ['polyseme', ...words.map(quoted)].join(' ');
}

function quoted(word: string): string {
  return /^[\p{L}\p{N}_./:,+-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
