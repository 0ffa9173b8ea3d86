import { Command, InvalidArgumentError } from 'commander';
import { packageVersion } from '../base/paths.js';

const DAEMONS = ['serve', 'worker'];

function number(text: string): number {
  if (text.trim() === '' || Number.isNaN(Number(text)))
    throw new InvalidArgumentError('Expected a number.');
  return Number(text);
}

const list = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean),
];
const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

// The library checks every value; these only name the flags that several commands share.
const SHARED = {
  model: (command) =>
    command
      .option(
        '--model <dir>',
        'a model folder, or "default" or "fast" for a shipped one; of several, the first that has a sense for a use tags it',
        repeated,
      )
      .option('--precision <name>', 'int8, bf16 or fp32 (default: the fastest)'),
  reading: (command) =>
    command
      .option('--encoding <name>', 'of the input, such as windows-1251 (default: utf-8)')
      .option('--text-column <name>', 'the column or field that holds the text (default: text)')
      .option(
        '--input-format <name>',
        'text, jsonl, json, csv, tsv, parquet, conllu or unified (default: by extension)',
      ),
  compute: (command) =>
    command
      .option('--device <name>', 'auto, cpu or cuda[:N] (default: auto)')
      .option('--threads <n>', 'threads to compute on (default: all cores)', number),
  inventory: (command) =>
    command
      .option('--language <code>', "such as en, ru or ja (default: the inventory's, or en)")
      .option('--inventory <path>', 'a wordnet, Wiktionary JSONL or table (default: WordNet 3.0)'),
  seed: (command) => command.option('--seed <n>', 'for random choices (default: 1)', number),
  recipe: (command) =>
    command.option(
      '--recipe <name|file>',
      'default, fast, large, paper, or a JSON file of settings',
    ),
  force: (command) => command.option('--force', 'replace an existing output'),
} satisfies Record<string, (command: Command) => Command>;

const SENSES = ['--senses <set>', 'all, or wordnet for WordNet 3.0 alone (default: all)'] as const;
const POS = ['--pos <tags>', 'keep only these of NOUN, VERB, ADJ and ADV', list] as const;
const OFFSETS = ['--offsets <unit>', 'utf16, or codepoints for Python (default: utf16)'] as const;
const CORPUS = [
  '--corpus <files...>',
  'raw text: files such as .txt, .jsonl, .csv or .parquet, or folders',
] as const;

class Subcommand extends Command {
  withShared(...groups: (keyof typeof SHARED)[]): this {
    for (const group of groups) SHARED[group](this);
    return this;
  }
}

// Each is carried out by its namesake in actions.ts.
const COMMANDS = [
  new Subcommand('bootstrap')
    .description('learn the senses of some words, or of a whole --inventory, with no labels')
    .option('--words <words>', 'comma-separated; each with all its inventory senses', list)
    .option('--targets <file>', 'the words and their senses, as JSON or CSV')
    .option(...CORPUS)
    .requiredOption('--output <dir>', 'the model folder to write')
    .option('--labelled <files...>', 'labels to learn from, such as a corrected review table')
    .option('--dev <file>', 'labels to calibrate on and to judge rounds by')
    .option('--export <file>', 'also write the labelled examples, as JSONL')
    .option('--encoder <name|dir>', "one encoder in place of the recipe's")
    .option(...OFFSETS)
    .withShared('recipe', 'force', 'inventory', 'reading', 'compute', 'seed'),
  new Subcommand('train')
    .description('learn from labelled text, and from raw text beside it')
    .requiredOption(
      '--data <files...>',
      'JSONL whose spans have "gold", a review or RUSSE table, or NAME.data.xml',
    )
    .option('--unlabelled <files...>', 'raw text, for self-learning')
    .option('--dev <files...>', 'labels to stop early by and to calibrate on')
    .option('--arch <name>', 'gloss, bert or bilstm (default: gloss if the senses have glosses)')
    .option('--encoder <name|dir>', 'the transformer to start from')
    .option('--vectors <file>', 'word2vec or fastText vectors for bilstm (default: learn them)')
    .option('--recipe <file>', 'a JSON file of settings')
    .option(...OFFSETS)
    .requiredOption('--output <dir>', 'the model folder to write')
    .withShared('force', 'inventory', 'reading', 'compute', 'seed'),
  new Subcommand('tag')
    .description("tag the model's words in text")
    .argument('[files...]', 'files or folders (default: standard input)')
    .option('--text <text>', 'tag this text')
    .option('--output <file>', 'write here, resuming a broken run (default: standard output)')
    .option(
      '--format <name>',
      'jsonl, json, table, tsv, csv, parquet, conllu or keys (default: table on a terminal, else jsonl)',
    )
    .option('--top <n>', 'add the N likeliest senses', number)
    .option('--details', 'add the gloss, synonyms, hypernyms and supersense')
    .option('--only <words>', 'tag only these comma-separated lemmas', list)
    .option(...POS)
    .option(
      '--sense <id>',
      'a concordance: keep only this sense or synset; may be repeated',
      repeated,
    )
    .option(...OFFSETS)
    .option(
      '--columns <names>',
      "the input's columns to keep in tsv, csv or parquet (default: the first document's)",
      list,
    )
    .option(...SENSES)
    .option('--min-confidence <p>', 'give no sense under this confidence', number)
    .option('--discourse', "let a word's uses in a document vote on one sense")
    .option('--skip-bad', 'set bad records aside, where by default the first stops the run')
    .option('--rejects <file>', 'where --skip-bad puts them (default: OUTPUT.rejects.jsonl)')
    .option('--shard <i/n>', 'tag every Nth document, beginning with the Ith')
    .option('--queue <url>', 'hand the work to the workers on this Redis')
    .withShared('model', 'force', 'reading', 'compute'),
  new Subcommand('count')
    .description("give each sense's frequency, with an interval")
    .argument('[files...]', 'files or folders (default: standard input)')
    .option('--only <words>', 'count only these comma-separated lemmas', list)
    .option('--by <column>', 'compare the values of this column or field, such as years')
    .option(
      '--format <name>',
      'table, jsonl, json, csv or tsv (default: table on a terminal, else jsonl)',
    )
    .option('--chart <file>', 'also write an HTML page with the shares drawn')
    .option(...POS)
    .option(...SENSES)
    .option(...OFFSETS)
    .withShared('model', 'force', 'reading', 'compute'),
  new Subcommand('eval')
    .description('score a model on labelled documents')
    .argument('<files...>', 'JSONL, a table, CoNLL-U or NAME.data.xml, with gold senses')
    .option('--find-spans', 'hide the spans, so the model must find them')
    .option(...SENSES)
    .option(...OFFSETS)
    .option('--json', 'print JSON')
    .option('--report <file>', 'write an HTML page with confusion matrices and mistakes')
    .withShared('model', 'force', 'reading', 'compute'),
  new Subcommand('senses')
    .description("list a word's senses")
    .argument('<word>', 'or a sense key or synset id, to look that up')
    .withShared('inventory'),
  new Subcommand('relatives')
    .description("list each sense's monosemous relatives, ranked")
    .argument('<word>')
    .option(...CORPUS)
    .withShared('inventory', 'reading', 'compute', 'seed'),
  new Subcommand('suggest')
    .description("list a corpus's ambiguous words that are worth learning")
    .requiredOption(...CORPUS)
    .option('--min-occurrences <n>', '(default: 500)', number)
    .option('--min-documents <n>', '(default: 200)', number)
    .option('--rank <by>', 'mixedness, or occurrences, which is quicker (default: mixedness)')
    .withShared('inventory', 'reading', 'compute', 'seed'),
  new Subcommand('discover')
    .description('find the senses that some words have in a corpus, and draft a targets file')
    .requiredOption('--words <words>', 'comma-separated; no dictionary need list them', list)
    .requiredOption(...CORPUS)
    .option('--output <file>', 'the draft to write, as JSON')
    .option('--max-uses <n>', "how many of each word's uses to sample (default: 5000)", number)
    .withShared('force', 'inventory', 'reading', 'compute', 'seed'),
  new Subcommand('review')
    .description("write the uses most worth a person's answer, as a CSV")
    .requiredOption(...CORPUS)
    .requiredOption('--output <file>', 'the CSV file to write')
    .option('--per-word <n>', 'rows for each word (default: 20)', number)
    .option('--sample <n>', 'draw this many uses at random, for eval to estimate accuracy', number)
    .option('--only <words>', 'review only these comma-separated lemmas', list)
    .withShared('model', 'force', 'reading', 'compute', 'seed'),
  new Subcommand('pretrain')
    .description('train word vectors or a small ELMo on a corpus')
    .argument('<kind>', 'vectors or elmo')
    .requiredOption(...CORPUS)
    .requiredOption(
      '--output <path>',
      'a file for vectors (binary if it ends in .bin); a folder for ELMo',
    )
    .withShared('recipe', 'force', 'inventory', 'reading', 'compute', 'seed'),
  new Subcommand('serve')
    .description('tag text over HTTP')
    .option('--host <address>', 'any but loopback needs POLYSEME_TOKEN (default: 127.0.0.1)')
    .option('--port <n>', '0 takes any free one (default: 8080)', number)
    .option('--no-auth', 'ask for no token, whatever the address')
    .option('--allow-host <names>', 'comma-separated names by which it may be called, or *', list)
    .option('--allow-origin <origins>', 'comma-separated sites whose pages may call it, or *', list)
    .option('--max-queue <n>', 'requests to hold before answering 429 (default: 512)', number)
    .withShared('model', 'compute'),
  new Subcommand('worker')
    .description('tag the chunks that "tag --queue" hands out, until stopped')
    .requiredOption('--queue <url>', 'such as redis://HOST:6379')
    .withShared('model', 'compute'),
  new Subcommand('doctor').description('check the installation'),
];

/** The library is imported only when a command runs, which keeps --help quick. */
async function run(this: Command): Promise<void> {
  const name = this.name();
  const { withTerminal } = await import('./terminal.js');
  const actions = await import('./actions.js');
  const action = actions[name as keyof typeof actions] as (...args: unknown[]) => Promise<void>;
  const start = (watch: object): Promise<void> =>
    action(...this.processedArgs, { ...this.opts(), ...watch });
  await withTerminal(start, { isDaemon: DAEMONS.includes(name) });
}

export const program = new Command('polyseme')
  .description('Tells which sense a word has in its context, and learns that from raw text.')
  .version(packageVersion())
  .exitOverride();
for (const command of COMMANDS) program.addCommand(command.exitOverride().action(run));
