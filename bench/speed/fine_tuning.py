"""What the peers of the `train` and `gpu` rows share: a classifier on BERT, and Hugging Face's Trainer."""

import json
import sys
import time

import numpy
import torch
import transformers
from torch.nn.functional import cross_entropy, embedding_bag, normalize

answers, sys.stdout = sys.stdout, sys.stderr  # Trainer prints
settings = json.loads(sys.argv[1])
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

# As in polyseme.
BERT_SETTINGS = {"attention_probs_dropout_prob": 0, "attn_implementation": "sdpa"}


def target_vectors(bert, ids, rows, offsets, mask=None):
    hidden = bert(input_ids=ids, attention_mask=mask).last_hidden_state
    return embedding_bag(rows, hidden.flatten(0, 1), offsets).float()


def collate(sentences):
    """Pads to the longest sentence of the batch."""
    lengths = numpy.array([len(sentence["ids"]) for sentence in sentences])
    longest = lengths.max()
    mask = numpy.arange(longest) < lengths[:, None]
    ids = numpy.zeros(mask.shape, numpy.int64)
    ids[mask] = [token for sentence in sentences for token in sentence["ids"]]
    rows, offsets, senses = [], [], []
    for i, sentence in enumerate(sentences):
        for start, end, sense in sentence["targets"]:
            offsets.append(len(rows))
            rows.extend(range(i * longest + start, i * longest + end))
            senses.append(sense)
    columns = {"ids": ids, "mask": mask, "rows": rows, "offsets": offsets, "senses": senses}
    return {name: torch.as_tensor(column) for name, column in columns.items()}


def now():
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter()


class Stopwatch(transformers.TrainerCallback):
    def on_epoch_begin(self, *_, **__):
        self.start = now()

    def on_epoch_end(self, *_, **__):
        self.seconds = now() - self.start


class Classifier(torch.nn.Module):
    """polyseme's head: a softmax over the candidates' products with the unit vector."""

    def __init__(self, bert):
        super().__init__()
        self.bert = bert
        self.is_bf16 = True
        self.head = torch.nn.Linear(bert.config.hidden_size, settings["classes"])

    def forward(self, ids, mask, rows, offsets, senses):
        candidates = senses[:, None] + torch.arange(settings["sensesPerWord"], device=senses.device)
        scores = self.head(normalize(target_vectors(self.bert, ids, rows, offsets, mask)))
        return {"loss": cross_entropy(scores.gather(1, candidates), torch.zeros_like(senses))}

    def on_device(self, batch):
        return {name: column.to(self.bert.device, non_blocking=True) for name, column in batch.items()}

    def gradient(self, sentences, name):
        loss = self.eval()(**self.on_device(collate(sentences)))["loss"]
        return torch.autograd.grad(loss, self.bert.get_parameter(name))[0].tolist()

    def epoch(self, sentences):
        """Returns its seconds, which leave out Trainer's setting up."""
        arguments = transformers.TrainingArguments(
            settings["folder"],
            per_device_train_batch_size=settings["batchSequences"],
            num_train_epochs=1,
            use_cpu=self.bert.device.type == "cpu",
            bf16=self.is_bf16,
            save_strategy="no",
            remove_unused_columns=False,
            disable_tqdm=True,
        )
        stopwatch = Stopwatch()
        trainer = transformers.Trainer(self, arguments, collate, sentences, callbacks=[stopwatch])
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
        return stopwatch.seconds


def serve(*tasks):
    """Answers each line of JSON on standard input with another."""
    by_name = {task.__name__: task for task in tasks}
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps(by_name[request.pop("task")](**request)), file=answers, flush=True)
