// The reader's script, which runs in the browser. Its markup is in ../page.ts.
import { counted } from '../../pages/figures.js';
import { byId } from './dom.js';
import { Panel } from './panel.js';
import { Reading } from './reading.js';
import { Service, TokenError } from './service.js';

const form = byId<HTMLFormElement>('form');
const textField = byId<HTMLTextAreaElement>('text');
const tokenField: HTMLInputElement | null = byId('token');
const example: HTMLButtonElement | null = byId('example');
const [status, alert, result] = [byId('status'), byId('alert'), byId('result')];

let service = new Service();
let request: AbortController | undefined;

const panel = new Panel(byId('panel'), byId('senses'));
const reading = new Reading(byId('reading'), (word) =>
  word ? panel.show(word, service) : panel.hide(),
);

function tell(progress: string, problem = ''): void {
  status.textContent = progress;
  alert.textContent = problem;
  alert.hidden = problem === '';
}

/** A newer request takes the place of one that is under way. */
async function tag(): Promise<void> {
  request?.abort();
  request = new AbortController();
  const { signal } = request;
  service = new Service(tokenField?.value.trim());
  tokenField?.removeAttribute('aria-invalid');
  result.ariaBusy = 'true';
  tell('Tagging…');
  try {
    if (textField.value.trim() === '') {
      textField.focus();
      throw new Error('Type or paste some text first.');
    }
    const tagged = await service.tag(textField.value, signal);
    const { length } = tagged.spans;
    reading.show(tagged);
    result.hidden = length === 0;
    if (length > 0) tell(`${counted(length, 'word')} tagged`);
    else tell('', "None of the model's words occurs in the text.");
  } catch (error) {
    if (signal.aborted) return;
    // What it shows was the answer for another text.
    result.hidden = true;
    tell('', (error as Error).message);
    if (error instanceof TokenError && tokenField) {
      tokenField.value = '';
      tokenField.ariaInvalid = 'true';
      tokenField.focus();
    }
  }
  result.ariaBusy = 'false';
}

form.addEventListener('submit', (event) => {
  event.preventDefault();
  tag();
});
textField.addEventListener('keydown', (event) => {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
// The example is offered only while it would replace nothing.
textField.addEventListener('input', () =>
  example?.toggleAttribute('hidden', textField.value !== ''),
);
example?.addEventListener('click', () => {
  textField.value = example.value;
  example.hidden = true;
  textField.focus();
  form.requestSubmit();
});
byId('close').addEventListener('click', () => reading.close());
document.addEventListener('keydown', ({ key }) => key === 'Escape' && reading.close());
